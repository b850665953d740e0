#!/usr/bin/env python3
"""Runs debates against a scripted server with a fixed latency, and prints their cost as a Markdown table."""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
PASSAGE = "there is a second scheduled job to watch"
POINTS = ["rollback", "vendor_lock_in", "exit_strategy", "legacy_impact", "data_migration"]
# The share of the latency that passes before a stream's first event.
FIRST_BYTE = 0.05
Json = dict[str, Any]


def finding(kind: str, quote: str) -> Json:
    fields = {"title": f"A fault of {kind}", "quote": quote, "omission": False, "detail": "It matters."}
    return fields | {"kind": kind, "priority": "P1", "citations": []}


def answer(prompt: str, fields: Json, revises: bool) -> Json:
    """With `revises`, two findings keep both tie-breakers and the reviser busy: the dearest single revision."""
    if "summary" in fields:
        return {"items": [], "summary": "Nothing bears on it."}
    if "changes" in fields:
        return {"changes": [{"change": 1, "note": "A comma.", "meaning": "same"}]}
    if "groups" in fields:
        return {"groups": []}
    if "rulings" in fields:
        ruling = {"rationale": "True.", "prevailing": "", "decision": "upheld", "priority": "P1", "split": False}
        return {
            "rulings": [ruling | {"finding": it} for it in fields["rulings"]["items"]["properties"]["finding"]["enum"]]
        }
    if "edits" in fields:
        responses = [{"finding": it, "action": "taken", "note": "Mended."} for it in ("F1", "F2")]
        return {"responses": responses, "edits": [{"summary": "Mends it.", "old": PASSAGE, "new": "it needs watching"}]}
    listed = re.findall(r'item\\*":(\d+)', prompt)
    ballot: Json = {
        "items": [{"item": int(it), "note": "I read it.", "verdict": "not-checkable"} for it in listed],
        "findings": [],
        "scope": {"split_into": []},
        "reason": "Fine.",
        "position": "accept",
        "route": "none",
    }
    if "assessment" not in fields:
        return ballot | {
            "earlier_findings": [{"finding": it, "state": "resolved", "reason": "Done."} for it in ("F1", "F2")]
        }
    if revises and "Your seat: critic" in prompt:
        ballot["findings"] = [finding("substance", PASSAGE), finding("structure", "A rare duplicate")]
    grades = dict.fromkeys(POINTS, "adequate")
    return ballot | {"assessment": {"strengths": ["Short."], "gaps": [], "questions": [], "reversibility": grades}}


def schema_in_prompt(messages: list[Json]) -> Json:
    """A Chat request that offers tools carries its schema as text."""
    text = "".join(message["content"] for message in messages)
    schema: Json = json.JSONDecoder().raw_decode(text, text.index('{"type":"object"'))[0]
    return schema


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, latency: float, revises: bool) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.latency, self.revises = latency, revises
        self.calls = 0
        self.reviews: list[str] = []


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        is_stream = self.path.endswith("/messages")
        schema = body["output_config"]["format"]["schema"] if is_stream else schema_in_prompt(body["messages"])
        # In the order in which a provider caches them.
        prompt = json.dumps([body.get("tools"), schema, body.get("system"), body["messages"]])
        self.server.calls += 1
        if "assessment" in schema["properties"]:
            self.server.reviews.append(prompt)
        text = json.dumps(answer(prompt, schema["properties"], self.server.revises))
        (self.stream if is_stream else self.complete)(text, len(prompt) // 4)

    def begin(self, after: float, kind: str) -> None:
        time.sleep(after)
        self.send_response(200)
        self.send_header("content-type", kind)
        self.end_headers()

    def complete(self, text: str, tokens: int) -> None:
        self.begin(self.server.latency, "application/json")
        choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        usage = {"prompt_tokens": tokens, "completion_tokens": 1}
        self.wfile.write(json.dumps({"model": "bench", "choices": [choice], "usage": usage}).encode())

    def stream(self, text: str, tokens: int) -> None:
        self.begin(self.server.latency * FIRST_BYTE, "text/event-stream")
        self.event("message_start", message={"model": "bench", "content": [], "usage": {"input_tokens": tokens}})
        time.sleep(self.server.latency * (1 - FIRST_BYTE))
        self.event("content_block_start", index=0, content_block={"type": "text", "text": ""})
        self.event("content_block_delta", index=0, delta={"type": "text_delta", "text": text})
        self.event("content_block_stop", index=0)
        self.event("message_delta", delta={"stop_reason": "end_turn"}, usage={"output_tokens": 1})
        self.event("message_stop")

    def event(self, kind: str, **fields: object) -> None:
        self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind} | fields)}\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def debate(binary: Path, api: str, latency: float, revises: bool) -> tuple[int, float, float]:
    """The calls, the seconds, and the share of Phase 1's prompt bytes that all six seats have in common."""
    with Server(latency, revises) as server, tempfile.TemporaryDirectory() as scratch:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        repo = Path(shutil.copytree(EXAMPLES, Path(scratch, "repo")))
        env = {"PATH": os.environ["PATH"], "HOME": scratch}
        subprocess.run(["git", "init", "-q"], cwd=repo, env=env, check=True)
        url = f"http://127.0.0.1:{server.server_port}" + ("" if api == "anthropic" else "/v1")
        (repo / "assize.toml").write_text(f'[providers.bench]\napi = "{api}"\nbase_url = "{url}"\n')
        started = time.perf_counter()
        command = [str(binary), "review", "103", "--model", "bench/bench"]
        subprocess.run(command, cwd=repo, env=env, check=True, capture_output=True)
        seconds = time.perf_counter() - started
        server.shutdown()
    shared = len(os.path.commonprefix(server.reviews))
    return server.calls, seconds, shared * len(server.reviews) / sum(map(len, server.reviews))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--latency", type=float, default=2.0, help="seconds for each call")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    print(
        "| Debate | Format | Calls | Wall time | Against the critical path | Shared prefix |\n|---|---|---|---|---|---|"
    )
    for name, revises, steps in (("Clean", False, 1), ("One revision", True, 4)):
        for api in ("openai-chat", "anthropic"):
            runs = [debate(args.binary.resolve(), api, args.latency, revises) for _ in range(args.runs)]
            calls, seconds, shared = (statistics.median(column) for column in zip(*runs, strict=True))
            ratio = seconds / (steps * args.latency)
            print(f"| {name} | `{api}` | {calls:.0f} | {seconds:.2f} s | {ratio:.2f} times | {shared:.0%} |")


if __name__ == "__main__":
    main()
