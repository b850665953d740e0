"""A scratch repository with a draft ADR, and the answers of scripted reviewers."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
ADR = "docs/adr/0103-record-each-reminder-in-the-database.md"
PASSAGE = "there is a second scheduled job to watch"
MENDED = "there is a second scheduled job, which the developer must watch"
NO_SPLIT = {"concern": "", "split_into": []}


def environment(repo: Path) -> dict[str, str]:
    home = str(repo.parent)
    if os.name == "nt":
        needed = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT")}
        return needed | dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "TEMP"), home)
    return {"PATH": os.environ["PATH"], "HOME": home}


@contextmanager
def drafted() -> Iterator[Path]:
    """A copy of the examples, in which only one sound draft is uncommitted."""
    with tempfile.TemporaryDirectory() as scratch:
        repo = Path(scratch) / "repo"
        for folder in ("docs", "src"):
            shutil.copytree(EXAMPLES / folder, repo / folder)
        git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for command in (["init"], ["add", ".", f":!{ADR}"], ["commit", "-m", "Start"]):
            subprocess.run(git + command, cwd=repo, env=environment(repo), check=True, capture_output=True)
        yield repo


def answer_to(brief: str, seat: str) -> Json:
    """Two seats block on one passage, their findings are merged, the reviser mends it, and then all accept."""
    fields = json.loads([line for line in brief.splitlines() if line.startswith('{"type"')][-1])["properties"]

    def findings_in(field: str) -> list[str]:
        return list(fields[field]["items"]["properties"]["finding"]["enum"])

    if "groups" in fields:
        return {"groups": [{"defect": "Nobody watches the job", "findings": ["F1", "F2"]}]}
    if "rulings" in fields:
        ruling = {"decision": "upheld", "priority": "P0", "split": False, "duplicate_of": ""}
        reasons = {"rationale": "I checked it.", "prevailing": "The critic."}
        return {"rulings": [{"finding": it, **ruling, **reasons} for it in findings_in("rulings")]}
    if "responses" in fields:
        responses = [{"finding": it, "action": "taken", "note": "Done."} for it in findings_in("responses")]
        edit = {"summary": "Names the watcher.", "old": PASSAGE, "new": MENDED, "sources": []}
        return {"responses": responses, "edits": [edit], "dissent": [], "split": NO_SPLIT}

    concerns = re.search(r"<concerns-.*\n(.*)", brief)
    earlier = json.loads(concerns[1]) if concerns else []
    listed = re.search(r"<items-.*\n(.*)", brief)
    items = json.loads(listed[1]) if listed else []
    ballot: Json = {
        "items": [
            {"item": it["item"], "note": "I read it.", "evidence": [], "verdict": "not-checkable", "finding": ""}
            for it in items
        ],
        "earlier_findings": [{"finding": it["id"], "state": "resolved", "reason": "Mended."} for it in earlier],
        "findings": [],
        "scope": NO_SPLIT,
        "reason": f"The view of {seat}.",
        "position": "accept",
        "route": "planner",
        "blocking": [],
    }
    if "assessment" in fields:
        grades = dict.fromkeys(fields["assessment"]["properties"]["reversibility"]["properties"], "adequate")
        ballot["assessment"] = {"strengths": ["It is short."], "gaps": [], "questions": [], "reversibility": grades}
        if title := {"critic": "Nobody watches the job", "analyst": "A stalled schedule goes unnoticed"}.get(seat):
            finding = {"title": title, "quote": PASSAGE, "omission": False, "citations": []}
            ballot["findings"] = [{**finding, "detail": "It will hurt.", "kind": "substance", "priority": "P0"}]
            ballot["position"] = "block"
    return ballot
