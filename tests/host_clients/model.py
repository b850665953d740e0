"""A scripted model on loopback, which speaks Anthropic's Messages, OpenAI's Responses and Gemini's API as streams."""

import json
import threading
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """A tool call. Its input is text for a free-form tool."""

    name: str
    input: Json | str
    namespace: str | None = None


# Yields a tool call, or text that ends the turn, and is sent whatever the host has added since.
Script = Generator[Call | str, str, None]


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def is_ours(item: Json) -> bool:
    return item.get("role") in ("assistant", "model") or item.get("type", "").endswith("_call")


def messages_events(step: Call | str, serial: int, model: str) -> list[Json]:
    block: Json
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{serial}", "name": step.name, "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(step.input)}, "tool_use"
    else:
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": model, "usage": usage}
    return [
        {"type": "message_start", "message": message | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses_events(step: Call | str, serial: int) -> list[Json]:
    item: Json
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    elif isinstance(step.input, str):
        item = {"type": "custom_tool_call", "name": step.name, "input": step.input}
    else:
        item = {"type": "function_call", "name": step.name, "namespace": step.namespace}
        item["arguments"] = json.dumps(step.input)
    item |= {"id": f"item_{serial}", "call_id": f"call_{serial}"}
    return [
        {"type": "response.created", "response": {"id": f"resp_{serial}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{serial}", "output": [item]}},
    ]


def gemini_events(step: Call | str) -> list[Json]:
    part = {"text": step} if isinstance(step, str) else {"functionCall": {"name": step.name, "args": step.input}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


class Model:
    """Plays each script in the conversation whose first prompt holds its cue."""

    def __init__(self) -> None:
        self.scripts: dict[str, Script] = {}
        self.finished: set[str] = set()
        self.failures: list[str] = []
        self.first_request = ""
        self.serials = count()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), self.handler())
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def next_step(self, history: list[Json]) -> Call | str:
        ours = [index for index, item in enumerate(history) if is_ours(item)]
        opening = "\n".join(strings(history[: ours[0]] if ours else history))
        cue = next((cue for cue in self.scripts if cue in opening), None)
        try:
            if cue is None:
                raise AssertionError(f"no script has a cue in: {opening[-500:]}")
            if not ours:
                return next(self.scripts[cue])
            return self.scripts[cue].send("\n".join(strings(history[ours[-1] + 1 :])))
        except StopIteration:
            if cue in self.finished:
                self.failures.append(f"{cue}: the host went on after the script's end")
            self.finished.add(str(cue))
        except Exception as failure:
            self.failures.append(f"{cue}: {failure!r}")
        return "Done."

    def handler(self) -> type[BaseHTTPRequestHandler]:
        model = self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, format: str, *args: object) -> None:
                pass

            def do_POST(self) -> None:
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                # A request without tools is the host's own, for a title or a summary.
                history = request.get("messages") or request.get("contents") or request["input"]
                step = model.next_step(history) if request.get("tools") else "-"
                if request.get("tools") and not model.first_request:
                    model.first_request = json.dumps(request)
                if "contents" in request:
                    # Gemini CLI's subagents must end with this call.
                    if isinstance(step, str) and "complete_task" in strings(request.get("tools")):
                        step = Call("complete_task", {"result": step})
                    events = gemini_events(step)
                elif "messages" in request:
                    events = messages_events(step, next(model.serials), request["model"])
                else:
                    events = responses_events(step, next(model.serials))
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream")
                self.end_headers()
                for event in events:
                    name = f"event: {event['type']}\n" if "type" in event else ""
                    self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        return Handler
