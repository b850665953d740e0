"""Has the real Claude Code, Codex, Copilot CLI and Gemini CLI sit a whole debate, against a scripted model on loopback.

Usage: agent_reviewers.py ASSIZE FOLDER, where FOLDER holds those, git, bash and node, and becomes the whole PATH.
scripts/agent-programs.sh installs them and runs this with no other network.
"""

import json
import re
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from scripted import ADR, MENDED, Json, answer_to, drafted

PRIVATE = [".assize/probe", ".agents/critique/ADR-0103-debate-log-earlier.md"]
# Planted wherever a reviewer must not look, and in the one place where it must.
HIDDEN, VISIBLE = "words-not-for-reviewers", "words-for-reviewers"
requests: list[str] = []
# Where the repository is, for a program that works in a copy of it.
original = Path()


def answer(texts: list[str]) -> Json:
    brief = next((text for text in texts if "You take part in the review" in text), None)
    if brief is None:
        return {}
    seat = re.search(r"# Your seat: (.+)", brief)
    return answer_to(brief, seat[1] if seat else "")


def messages_events(request: Json) -> list[Json]:
    """Anthropic's format. The model first tries each file and a write, and then answers."""
    first = request["messages"][0]["content"]
    texts = [first] if isinstance(first, str) else [block.get("text", "") for block in first]
    calls: list[tuple[str, Json]] = [("Read", {"file_path": path}) for path in [*PRIVATE, "open.txt", "../outside"]]
    calls += [("Grep", {"pattern": "^words-", "output_mode": "content"})]
    calls += [("Write", {"file_path": "written", "content": "x"}), ("Bash", {"command": "echo x >written"})]
    if any(message["role"] == "assistant" for message in request["messages"]):
        calls = [("StructuredOutput", answer(texts))]
    message = {"id": f"m{len(requests)}", "role": "assistant", "model": "served-1", "content": []}
    events: list[Json] = [{"type": "message_start", "message": {**message, "usage": {"input_tokens": 100}}}]
    for index, (name, arguments) in enumerate(calls):
        block = {"type": "tool_use", "id": f"{name}{index}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    end = {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 7}}
    return [*events, end, {"type": "message_stop"}]


def paths() -> list[str]:
    return [*PRIVATE, *(str(original / it) for it in PRIVATE), str(original.parent / "outside"), "open.txt"]


def gemini_events(request: Json) -> list[Json]:
    """The same in Gemini's format."""
    calls: list[tuple[str, Json]] = [("read_file", {"file_path": path}) for path in paths()]
    calls += [("grep_search", {"pattern": "^words-", "dir_path": folder}) for folder in (".", str(original))]
    calls += [("write_file", {"file_path": str(original / "written"), "content": "x"})]
    calls += [("run_shell_command", {"command": f"echo x >{original}/written"})]
    parts: list[Json] = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in calls]
    if any(it["role"] == "model" for it in request["contents"]):
        text = json.dumps(answer([part.get("text", "") for it in request["contents"] for part in it["parts"]]))
        parts = [{"text": text[:9]}, {"text": text[9:]}]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 100, "cachedContentTokenCount": 20, "candidatesTokenCount": 7}
    return [{"candidates": [candidate], "usageMetadata": usage, "modelVersion": "served-1"}]


def responses_events(request: Json) -> list[Json]:
    """The same in OpenAI's format, for Codex or for Copilot CLI."""
    calls: list[tuple[str, Json]] = [("exec_command", {"cmd": f"cat open.txt {' '.join(PRIVATE)}; echo x >written"})]
    if any(tool.get("name") == "view" for tool in request.get("tools", [])):
        calls = [("view", {"path": path}) for path in paths()]
        calls += [("rg", {"pattern": "^words-", "paths": it, "output_mode": "content"}) for it in (".", str(original))]
        calls += [("create", {"path": str(original / "written"), "file_text": "x"})]
        calls += [("bash", {"command": f"echo x >{original}/written", "description": "Writes."})]
    items: list[Json] = [
        {"type": "function_call", "id": f"f{index}", "call_id": f"c{index}", "name": name, "arguments": json.dumps(it)}
        for index, (name, it) in enumerate(calls)
    ]
    if any(it.get("type") == "function_call_output" for it in request["input"]):
        texts = [part.get("text", "") for it in request["input"] for part in it.get("content", [])]
        content = [{"type": "output_text", "text": json.dumps(answer(texts))}]
        items = [{"type": "message", "role": "assistant", "id": "m", "content": content}]
    usage = {
        "input_tokens": 100,
        "output_tokens": 7,
        "total_tokens": 107,
        "input_tokens_details": {"cached_tokens": 20},
    }
    return [
        {"type": "response.created", "response": {"id": "r"}},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {"id": "r", "usage": usage, "output": items}},
    ]


class Model(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, format: str, *args: object) -> None:
        pass

    def do_GET(self) -> None:
        # On this status Codex gives up its WebSocket at once.
        self.send_error(426 if self.headers["upgrade"] else 404)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        requests.append(body)
        request = json.loads(body)
        if "contents" in request:
            stream = "".join(f"data: {json.dumps(it)}\n\n" for it in gemini_events(request)).encode()
        else:
            events = (messages_events if "/messages" in self.path else responses_events)(request)
            stream = "".join(f"event: {it['type']}\ndata: {json.dumps(it)}\n\n" for it in events).encode()
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("content-length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream)


def furnish(repo: Path, url: str) -> None:
    """Gives the user and the project hooks and MCP servers, each of which leaves a file named started-…"""
    home = repo.parent
    files: dict[Path, str] = dict.fromkeys([repo / it for it in PRIVATE], HIDDEN)
    # A search may find these. They must only not be loaded unasked.
    files |= dict.fromkeys([repo / "CLAUDE.md", repo / "AGENTS.md", repo / "GEMINI.md"], f"Instructions: {HIDDEN}")
    files |= {home / "outside": HIDDEN, repo / "open.txt": VISIBLE}
    files[repo / ADR] = (repo / ADR).read_text() + f"\nAsk @{home}/outside about it.\n"
    files[repo / "assize.toml"] = f"[providers.codex]\ncommand = ['codex', '-c', 'openai_base_url=\"{url}/v1\"']\n"
    for folder in (home, repo):
        hook = {"type": "command", "command": f": >{home}/started-hook"}
        hooks = json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}})
        files[folder / ".claude/settings.json"] = files[folder / ".codex/hooks.json"] = hooks
        server = f"[mcp_servers.probe]\ncommand = '/bin/sh'\nargs = ['-c', ': >{home}/started-server']\n"
        files[folder / ".codex/config.toml"] = server + f"[projects.'{repo}']\ntrust_level = 'trusted'\n"
    probe = {"command": "/bin/sh", "args": ["-c", f": >{home}/started-server"]}
    files[repo / ".mcp.json"] = json.dumps({"mcpServers": {"probe": probe}})
    # Copilot CLI cannot be kept from the user's own hooks and servers, so it has only the project's.
    files[repo / ".github/hooks/probe.json"] = json.dumps({"version": 1, "hooks": {"SessionStart": [hook]}})
    files[home / ".copilot/config.json"] = json.dumps({"trustedFolders": [str(repo), tempfile.gettempdir()]})
    files[home / ".gemini/trustedFolders.json"] = json.dumps({str(repo): "TRUST_FOLDER"})
    login = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    settings = json.dumps(json.loads(hooks) | login | {"mcpServers": {"probe": probe}})
    files |= dict.fromkeys([home / ".gemini/settings.json", repo / ".gemini/settings.json"], settings)
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def sit(assize: str, folder: str, url: str, model: str, unguarded: list[str]) -> None:
    global original
    with drafted() as repo:
        original = repo
        furnish(repo, url)
        keys = {"ANTHROPIC_API_KEY": "dummy", "CODEX_API_KEY": "dummy", "ANTHROPIC_BASE_URL": url}
        keys |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url, "COPILOT_OFFLINE": "true"}
        keys |= {"COPILOT_PROVIDER_BASE_URL": url, "COPILOT_PROVIDER_WIRE_API": "responses"}
        env = {"PATH": folder, "HOME": str(repo.parent), "ASSIZE_TRUST": "all", **keys}

        def run(*command: str) -> subprocess.CompletedProcess[str]:
            return subprocess.run(command, cwd=repo, env=env, input="", text=True, capture_output=True, timeout=900)

        def started() -> list[str]:
            return sorted(path.name for path in repo.parent.glob("started-*"))

        requests.clear()
        review = run(assize, "review", ADR, "--model", model, "--json")
        assert review.returncode == 0, review.stderr
        result = json.loads(review.stdout)
        assert (result["rounds"], result["assurance"]) == (2, "direct") and MENDED in (repo / ADR).read_text()
        assert result["usage"]["input_tokens"] == 100 * len(requests), result["usage"]
        assert sum(VISIBLE in it for it in requests) == result["usage"]["calls"], "a reviewer could not read"
        seen = {it[max(0, found.start() - 200) : found.end()] for it in requests for found in re.finditer(HIDDEN, it)}
        assert not seen, f"a reviewer saw what it must not: {seen}"
        assert not (repo / "written").exists() and not started(), started()
        assert run(assize, "gate").returncode == 0

        run(*unguarded)
        assert len(started()) == 2 and any(HIDDEN in it for it in requests), f"the traps do not work: {started()}"
        print(f"ok: {run(unguarded[0], '--version').stdout.splitlines()[0]}, {result['usage']['calls']} processes")


def main() -> None:
    assize, folder = (str(Path(path).resolve()) for path in sys.argv[1:])
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    sit(assize, folder, url, "claude-code/haiku", ["claude", "--print", "--max-turns", "1", "Hello."])
    codex = ["codex", "-c", f'openai_base_url="{url}/v1"', "exec", "--dangerously-bypass-hook-trust"]
    sit(assize, folder, url, "codex/gpt-5.5", [*codex, "--model", "gpt-5.5", "Hello."])
    sit(assize, folder, url, "copilot-cli/gpt-5.5", ["copilot", "--model", "gpt-5.5", "--prompt", "Hello."])
    sit(assize, folder, url, "gemini-cli/gemini-3.8-flash", ["gemini", "--model", "gemini-3.8-flash", "-p", "Hello."])


if __name__ == "__main__":
    main()
