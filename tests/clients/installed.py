"""Takes an ADR from draft to gate and report with the program at the path given, outside any checkout."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from scripted import ADR, MENDED, answer_to, drafted, environment


def trial(program: Path, repo: Path) -> None:
    def assize(*args: str, code: int = 0, given: str = "") -> Any:
        command = [str(program), *args, "--json"]
        run = subprocess.run(command, cwd=repo, env=environment(repo), input=given.encode(), capture_output=True)
        assert run.returncode == code, (args, run.returncode, run.stdout, run.stderr)
        return json.loads(run.stdout)

    assize("gate", code=4)
    seats = assize("review", ADR, "--delegate", code=4)["assignments"]
    while seats:
        for seat in seats:
            ticket = seat["ticket"]
            page = assize("seat", "take", ticket, "--name", ticket, "--model", "scripted")
            brief = page["text"]
            while page.get("next_page"):
                page = assize("seat", "take", ticket, "--page", page["next_page"])
                brief += page["text"]
            answer = {**answer_to(brief, seat["seat"]), "code": brief.split()[-1]}
            assize("seat", "submit", ticket, given=json.dumps(answer))
        seats = assize("seat", "list")["assignments"]
    assert MENDED in (repo / ADR).read_text(encoding="utf-8")
    assize("gate")
    report = assize("report", ADR)
    assert report["outcome"] == "pass"
    assert "Nobody watches the job" in Path(report["file"]).read_text(encoding="utf-8")
    assize("review-pack", "create", report["file"], "--context", "desktop")


if __name__ == "__main__":
    with drafted() as scratch:
        trial(Path(sys.argv[1]).resolve(), scratch)
    print(f"ok: {sys.argv[1]}")
