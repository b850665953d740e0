"""Takes a scripted debate through `assize mcp` with two real clients.

Usage: mcp_debate.py ASSIZE INSPECTOR. scripts/mcp-clients.sh installs the clients and runs this.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Literal

from mcp import Client, StdioServerParameters
from mcp.types import TextContent
from scripted import ADR, MENDED, answer_to, drafted, environment


async def call(client: Client, tool: str, **arguments: object) -> str:
    result = await client.call_tool(tool, arguments)
    text = "".join(block.text for block in result.content if isinstance(block, TextContent))
    assert not result.is_error, text
    return text


async def sit(client: Client, ticket: str, seat: str) -> None:
    brief = page = await call(client, "seat_take", ticket=ticket, name=ticket, model="scripted")
    while key := re.search(r'and page "(.+)"\]$', page):
        page = await call(client, "seat_take", ticket=ticket, page=key[1])
        brief = brief.rsplit("\n[Page ", 1)[0] + page
    await call(client, "seat_submit", ticket=ticket, answer={**answer_to(brief, seat), "code": brief.split()[-1]})


async def debate(assize: str, repo: Path, mode: Literal["legacy", "auto"]) -> None:
    server = StdioServerParameters(command=assize, args=["mcp"], cwd=repo / "src", env=environment(repo))
    async with Client(server, mode=mode, read_timeout_seconds=120) as client:
        assert "seat_take" in [tool.name for tool in (await client.list_tools()).tools]
        assert json.loads(await call(client, "gate"))["outcome"] == "incomplete"
        assert (await client.call_tool("status", {"adr": "999"})).is_error
        seats = json.loads(await call(client, "review", adr=ADR))["assignments"]
        while seats:
            await asyncio.gather(*(sit(client, it["ticket"], it["seat"]) for it in seats))
            seats = json.loads(await call(client, "seat_list"))["assignments"]
        status = json.loads(await call(client, "status", adr=ADR))
        assert (status["outcome"], status["rounds"], status["assurance"]) == ("pass", 2, "delegated"), status
        assert MENDED in (repo / ADR).read_text()
        assert json.loads(await call(client, "gate"))["outcome"] == "pass"
        print(f"ok: Python SDK, protocol {client.protocol_version}")


def inspect(assize: str, inspector: str, repo: Path) -> None:
    def ask(*flags: str) -> Any:
        command = [inspector, "--cli", assize, "mcp", str(repo), "--method", *flags]
        # The Inspector looks for its own package.json from the current folder.
        folder = Path(inspector).resolve().parent
        run = subprocess.run(command, cwd=folder, env=environment(repo), capture_output=True, text=True, timeout=120)
        assert run.returncode == 0, run.stderr
        return json.loads(run.stdout)

    def text(tool: str, *arguments: str) -> str:
        result = ask("tools/call", "--tool-name", tool, *(["--tool-arg", *arguments] if arguments else []))
        assert not result["isError"], result
        return str(result["content"][0]["text"])

    listed = {tool["name"] for tool in ask("tools/list")["tools"]}
    assert listed >= {"review", "review_changes", "review_page", "seat_take", "seat_submit"}, listed
    assert "records" in json.loads(text("decisions_for", 'files=["src/reminders.py"]'))
    assert json.loads(text("check"))["checked"] == 3
    ticket = json.loads(text("review", "adr=103"))["assignments"][0]["ticket"]
    assert "You take part in the review" in text("seat_take", f"ticket={ticket}", "name=one", "model=scripted")
    assert json.loads(text("gate"))["outcome"] == "incomplete"
    print("ok: MCP Inspector")


def main() -> None:
    assize, inspector = (os.path.abspath(path) for path in sys.argv[1:])
    for mode in ("legacy", "auto"):
        with drafted() as repo:
            asyncio.run(debate(assize, repo, mode))
    with drafted() as repo:
        inspect(assize, inspector, repo)


if __name__ == "__main__":
    main()
