"""Takes real agent hosts, set up by `assize init`, from a new ADR through its blocks to a finished review.

Usage: drive.py ASSIZE CLIENTS HOST..., where CLIENTS is the folder of the hosts' programs. A host
written as HOST=OTHERS runs with what `assize init --host OTHERS` writes.
scripts/host-clients.sh installs them, and runs this where only loopback can be reached.
"""

import base64
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Generator
from pathlib import Path

from model import Call, Json, Model, Script

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
ADR = "docs/adr/0103-record-each-reminder-in-the-database.md"
RECORD = ".agents/critique/ADR-0103-record.json"
TASK = "Write down the decision about reminders."
TICKET = re.compile(r'"ticket": ?"([^"]+)"')


class Host(ABC):
    name: str
    # As its hooks report it, if they do.
    reviewer_model: str | None = None
    names_subagents = True

    @abstractmethod
    def prepare(self, home: Path, url: str) -> tuple[list[str], dict[str, str]]:
        """Points it at the model, and gives its arguments and environment. `init` has run."""

    @abstractmethod
    def shell(self, command: str) -> Call: ...

    @abstractmethod
    def write(self, path: Path, text: str) -> Call: ...

    @abstractmethod
    def mcp(self, tool: str, arguments: Json) -> Call: ...

    @abstractmethod
    def subagent(self, kind: str, prompt: str) -> Generator[Call, str, str]:
        """Starts one and waits for it."""


class Claude(Host):
    name = "claude"
    reviewer_model = "claude-haiku"

    def prepare(self, home: Path, url: str) -> tuple[list[str], dict[str, str]]:
        tools = "Bash,Write,Agent,mcp__assize"
        return ["-p", TASK, "--permission-mode", "default", "--allowedTools", tools], {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def write(self, path: Path, text: str) -> Call:
        return Call("Write", {"file_path": str(path), "content": text})

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(f"mcp__assize__{tool}", arguments)

    def subagent(self, kind: str, prompt: str) -> Generator[Call, str, str]:
        task = {"subagent_type": kind, "description": kind, "prompt": prompt}
        return (yield Call("Agent", task | {"model": "haiku", "run_in_background": False}))


class Codex(Host):
    name = "codex"
    reviewer_model = "gpt-5.5"

    def prepare(self, home: Path, url: str) -> tuple[list[str], dict[str, str]]:
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(
            f'model = "{self.reviewer_model}"\nmodel_provider = "scripted"\napproval_policy = "never"\n'
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{url}/v1"\nenv_key = "DUMMY_KEY"\n'
            f'[projects."{home.parent / "repo"}"]\ntrust_level = "trusted"\n'
        )
        # These stand for the user, who trusts the hooks and approves the tools by hand.
        approvals = [
            "--dangerously-bypass-hook-trust",
            "-c",
            'mcp_servers.assize.default_tools_approval_mode="approve"',
        ]
        return ["exec", *approvals, "--sandbox", "workspace-write", TASK], {"DUMMY_KEY": "dummy"}

    def shell(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command, "login": False})

    def write(self, path: Path, text: str) -> Call:
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return Call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch")

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(tool, arguments, "mcp__assize")

    def subagent(self, kind: str, prompt: str) -> Generator[Call, str, str]:
        reply = yield Call("spawn_agent", {"agent_type": kind, "message": prompt}, "multi_agent_v1")
        if started := re.search(r'"agent_id":"([^"]+)"', reply):
            reply = yield Call("wait_agent", {"targets": [started[1]], "timeout_ms": 300_000}, "multi_agent_v1")
            yield Call("close_agent", {"target": started[1]}, "multi_agent_v1")
        return reply


class Copilot(Host):
    name = "copilot"
    has_own_agents = True

    def prepare(self, home: Path, url: str) -> tuple[list[str], dict[str, str]]:
        self.has_own_agents = (home.parent / "repo/.github/agents").exists()
        (home / ".copilot").mkdir()
        (home / ".copilot/config.json").write_text(json.dumps({"trustedFolders": [str(home.parent / "repo")]}))
        return ["-p", TASK, "--model", "gpt-5.5", "--allow-all-tools"], {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": url,
            "COPILOT_PROVIDER_WIRE_API": "responses",
        }

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "A step."})

    def write(self, path: Path, text: str) -> Call:
        return Codex().write(path, text)

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(f"assize-{tool}", arguments)

    def subagent(self, kind: str, prompt: str) -> Generator[Call, str, str]:
        # From Claude Code's definition it gets no MCP tools.
        kind = "general-purpose" if kind == "adr-reviewer" and not self.has_own_agents else kind
        task: Json = {"agent_type": kind, "name": "one", "description": kind, "prompt": prompt, "mode": "sync"}
        return (yield Call("task", task))


class Gemini(Host):
    name = "gemini"
    names_subagents = False

    def prepare(self, home: Path, url: str) -> tuple[list[str], dict[str, str]]:
        repo = home.parent / "repo"
        # It refuses a call to a subagent that it lacks before any hook runs.
        (repo / ".gemini/agents/planner.md").write_text("---\nname: planner\ndescription: Plans.\n---\nPlan.\n")
        agents = {it.stem: hashlib.sha256(it.read_bytes()).hexdigest() for it in repo.glob(".gemini/agents/*")}
        (home / ".gemini/acknowledgments").mkdir(parents=True)
        for name, content in {
            "settings": {"security": {"auth": {"selectedType": "gemini-api-key"}}},
            "trustedFolders": {str(repo): "TRUST_FOLDER"},
            "acknowledgments/agents": {str(repo): agents},
        }.items():
            (home / f".gemini/{name}.json").write_text(json.dumps(content))
        arguments = ["-p", TASK, "--model", "gemini-3.8-flash", "--yolo"]
        return arguments, {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy"}

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def write(self, path: Path, text: str) -> Call:
        return Call("write_file", {"file_path": str(path), "content": text})

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(f"mcp_assize_{tool}", arguments)

    def subagent(self, kind: str, prompt: str) -> Generator[Call, str, str]:
        return (yield Call("invoke_agent", {"agent_name": kind, "prompt": prompt}))


def expect(what: str, words: str, reply: str) -> None:
    if words not in reply:
        raise AssertionError(f"{what}: expected {words!r} in {reply[:3000]}")
    print(f"  {what}", flush=True)


def reviewer(host: Host, ticket: str, other: str | None) -> Script:
    """Accepts the ADR. Given another's ticket, it first tries what a reviewer may not do."""
    brief = page = yield host.mcp("seat_take", {"ticket": ticket, "name": ticket, "model": "as-claimed"})
    while key := re.search(r'Read on: .* page \\?"([\w-]+)', page):
        page = yield host.mcp("seat_take", {"ticket": ticket, "page": key[1]})
        brief += page
    code = re.search(r"The code is: (\w+)", brief)
    if not code:
        raise AssertionError(f"no code in {brief[-3000:]}")
    if other and host.names_subagents:
        reply = yield host.shell(f"assize seat take {other} --name another --model as-claimed")
        expect("a reviewer is denied a second seat", "already sat as", reply)
        expect("and the record", "other reviewers' answers", (yield host.shell(f"cat {RECORD}")))
    points = ["rollback", "vendor_lock_in", "exit_strategy", "legacy_impact", "data_migration"]
    assessment = {"strengths": ["It is short."], "gaps": [], "questions": []}
    items = re.findall(r'item\\*":(\d+)', brief)
    answer: Json = {
        "items": [{"item": int(it), "note": "I read it.", "verdict": "not-checkable"} for it in items],
        "assessment": assessment | {"reversibility": dict.fromkeys(points, "adequate")},
        "earlier_findings": [],
        "findings": [],
        "scope": {"concern": "", "split_into": []},
        "reason": f"The view of {ticket}.",
        "position": "accept",
        "route": "planner",
        "blocking": [],
    }
    reply = yield host.mcp("seat_submit", {"ticket": ticket, "answer": answer | {"code": code[1]}})
    expect(f"{ticket} answers through MCP", '"stored"', reply)


def coordinator(host: Host, repo: Path, model: Model) -> Script:
    commit = host.shell("git add -A && git commit -m Decide")
    expect("an edit brings up its ADRs", "Keep all state", (yield host.write(repo / "src/new.py", "x = 1\n")))
    expect(
        "a new ADR makes review mandatory", "MANDATORY", (yield host.write(repo / ADR, (EXAMPLES / ADR).read_text()))
    )
    expect("the skills are on offer", "change-review", model.first_request)
    expect("a commit is denied", "A commit must wait", (yield commit))
    reply = yield from host.subagent("planner", "Plan it.")
    expect("the hand-over is denied", "hand-over to planner must wait", reply)
    expect("a waiver is denied", "Only a person", (yield host.shell(f"assize waive {ADR} --by me --why now")))
    expect("a forged record is denied", "only Assize writes", (yield host.write(repo / RECORD, "{}")))
    expect("the end of the turn is refused", "before you finish", (yield "I am done."))

    tickets = TICKET.findall((yield host.mcp("review", {"adr": ADR})))
    if not tickets:
        raise AssertionError("the MCP server posted no assignment")
    if host.names_subagents:
        reply = yield host.mcp("seat_take", {"ticket": tickets[0], "name": "me", "model": "as-claimed"})
        expect("the main agent is denied a seat", "main agent holds no seat", reply)
    while tickets:
        ticket, other = tickets[0], tickets[1] if len(set(tickets)) == 6 else None
        if ticket in model.scripts:
            raise AssertionError(f"{ticket} was not answered: {reply[:3000]}")
        model.scripts[ticket] = reviewer(host, ticket, other)
        reply = yield from host.subagent("adr-reviewer", f"Take the ticket {ticket}.")
        tickets = list(dict.fromkeys(TICKET.findall((yield host.mcp("seat_list", {})))))
    expect("the gate passes", "six reviewers agree", (yield host.mcp("gate", {})))
    if "must wait" in (yield commit):
        raise AssertionError("the commit is still denied")
    reply = yield host.shell("cp docs/adr/0101-* docs/adr/0104-copy.md; false")
    expect("a failing command that writes an ADR is noticed", "MANDATORY", reply)
    yield host.shell("rm docs/adr/0104-copy.md")


def drive(host: Host, set_up: str, assize: Path, clients: Path, scratch: Path) -> list[str]:
    """Gives what went wrong."""
    repo, home, programs = scratch / "repo", scratch / "home", scratch / "bin"
    for folder in ("docs", "src"):
        shutil.copytree(EXAMPLES / folder, repo / folder)
    (repo / ADR).unlink()
    [settled] = repo.glob("docs/adr/0101-*")
    settled.write_text(f'---\nfiles: ["src/*.py"]\n---\n\n{settled.read_text()}')
    home.mkdir()
    programs.mkdir()
    (programs / "assize").symlink_to(assize)
    (programs / "node").symlink_to(shutil.which("node") or sys.exit("install Node.js first"))
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.org\n")
    model = Model()
    model.scripts[TASK] = coordinator(host, repo, model)
    environment = {"PATH": f"{programs}:/usr/bin:/bin", "HOME": str(home), "TMPDIR": str(home)}

    def run(*command: str | Path) -> str:
        done = subprocess.run(
            command, cwd=repo, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600
        )
        if done.returncode != 0:
            sys.exit("\n".join([*model.failures, f"{command} exited {done.returncode}", done.stdout, done.stderr]))
        return done.stdout

    run("git", "init")
    run("assize", "init", "--host", set_up)
    arguments, variables = host.prepare(home, model.url)
    environment |= variables
    print(f"{host.name} {run(clients / host.name, '--version').splitlines()[0]}, set up for {set_up}", flush=True)
    # These two are trusted as a user would do it, which `doctor` must recognise.
    if isinstance(host, Copilot | Gemini) and host.name in set_up:
        run("assize", "doctor", "--host", host.name)
    run("git", "add", "-A")
    run("git", "commit", "-m", "Start")
    run(clients / host.name, *arguments)
    model.server.shutdown()
    if problems := model.failures + [f"{cue}: not played to its end" for cue in model.scripts.keys() - model.finished]:
        return problems
    [written] = (repo / RECORD).parent.glob("*-record.json")
    record = base64.b64decode(json.loads(written.read_text())["payload"]).decode()
    if host.reviewer_model and (host.reviewer_model not in record or "as-claimed" in record):
        return ["the record has the model that reviewers claimed, not the one that the host reported"]
    print("  the turn ends" + (", and the record has the host's word on the model" if host.reviewer_model else ""))
    return []


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    if Path("/proc/net/route").read_text().splitlines()[1:]:
        sys.exit("this must run in a network namespace with only loopback; use scripts/host-clients.sh")
    hosts = {host.name: host for host in (Claude(), Codex(), Copilot(), Gemini())}
    problems = []
    for name in sys.argv[3:]:
        with tempfile.TemporaryDirectory() as scratch:
            host, _, set_up = name.partition("=")
            assize, clients, folder = (Path(it).resolve() for it in (sys.argv[1], sys.argv[2], scratch))
            found = drive(hosts[host], set_up or host, assize, clients, folder)
        problems += [f"{name}: {problem}" for problem in found]
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
