#!/usr/bin/env python3
"""Makes cases for `assize eval` from the plans in benches/exam/, each of which plants flaws in a public ADR.

A plan names a repository, a commit and edits by line and column. Nothing of the repository is kept here.
"""

import argparse
import io
import json
import subprocess
import tomllib
from pathlib import Path, PurePosixPath
from typing import Any

PLANS = Path(__file__).resolve().parent / "exam"
LARGEST_FILE = 500 * 1024
PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".ico", ".webp"}
Table = dict[str, Any]


def git(clone: Path, *arguments: str, given: bytes = b"") -> bytes:
    return subprocess.run(["git", "-C", clone, *arguments], input=given, check=True, capture_output=True).stdout


def planted(text: str, flaws: list[Table]) -> tuple[str, list[list[str]]]:
    """The flawed text, and for each flaw the lines that its edits leave."""
    starts = [0]
    for line in text.split("\n"):
        starts.append(starts[-1] + len(line) + 1)
    edits = [(starts[it["line"] - 1] + it["column"] - 1, n, it) for n, flaw in enumerate(flaws) for it in flaw["edits"]]
    places, shift = [], 0
    for at, n, edit in sorted(edits, key=lambda it: it[:2]):
        start = at + shift
        text = text[:start] + edit["insert"] + text[start + edit["delete"] :]
        places.append((n, start, start + len(edit["insert"])))
        shift += len(edit["insert"]) - edit["delete"]
    quotes: list[list[str]] = [[] for _ in flaws]
    for n, start, end in places:
        # The sentence around the edit, or as much of it as is on its lines.
        opening = max(text.rfind("\n", 0, start) + 1, text.rfind(". ", 0, start) + 2)
        closing = min(it for it in (text.find("\n", end), text.find(". ", end), len(text)) if it >= 0)
        quotes[n] += [quote for quote in [text[opening:closing].strip()] if len(quote) > 8]
    return text, quotes


def make(plan: Table, clone: Path, case: Path) -> None:
    left_out = [PurePosixPath(it) for it in [plan["path"], *plan["remove"]]]
    files = {}
    for entry in git(clone, "ls-tree", "-r", "-l", "-z", plan["commit"]).decode().split("\0")[:-1]:
        facts, name = entry.split("\t", 1)
        (mode, _, blob, size), path = facts.split(), PurePosixPath(name)
        is_wanted = mode.startswith("100") and size.isdigit() and int(size) <= LARGEST_FILE
        if is_wanted and path.suffix.lower() not in PICTURES and not any(map(path.is_relative_to, left_out)):
            files[case / "repo" / path] = blob
    contents = io.BytesIO(git(clone, "cat-file", "--batch", given="\n".join(files.values()).encode()))
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(contents.read(int(contents.readline().split()[2])))
        contents.readline()
    text, quotes = planted(git(clone, "show", f"{plan['commit']}:{plan['path']}").decode(), plan["flaws"])
    (case / "flawed.md").write_text(text)
    answers = f"version = 1\npath = {json.dumps(plan['path'])}\n"
    for flaw, own in zip(plan["flaws"], quotes, strict=True):
        fields = {"summary": flaw["summary"], "quotes": own, "cites": flaw.get("cites", []), "terms": flaw["terms"]}
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
        answers += "\n[[flaws]]\n" + "".join(lines)
    (case / "case.toml").write_text(answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="holds a clone of each repository, as OWNER/NAME")
    parser.add_argument("out", type=Path, help="gets a folder of cases for each half")
    args = parser.parse_args()
    for file in sorted(PLANS.glob("*/*.toml")):
        plan = tomllib.loads(file.read_text())
        clone = args.clones / plan["repo"]
        if not clone.exists():
            parser.error(f"clone {plan['repo']} into {clone}")
        make(plan, clone, args.out / file.parent.name / file.stem)


if __name__ == "__main__":
    main()
