#!/usr/bin/env python3
"""Times `assize gate --staged` beside `git status` in a generated repository, and prints a Markdown table."""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
SETTLED = (EXAMPLES / "docs/adr/0101-keep-all-state-in-postgresql.md").read_text()
DRAFT = "docs/adr/0103-record-each-reminder-in-the-database.md"
FILES_PER_FOLDER = 20
RECORDS = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=101)
    args = parser.parse_args()
    assize = str(args.binary.resolve())
    with tempfile.TemporaryDirectory() as scratch:
        repo = Path(shutil.copytree(EXAMPLES, Path(scratch, "repo")))

        def run(*command: str, code: int = 0) -> float:
            started = time.perf_counter()
            done = subprocess.run(
                command, cwd=repo, env={"PATH": os.environ["PATH"], "HOME": scratch}, capture_output=True
            )
            seconds = time.perf_counter() - started
            if done.returncode != code:
                raise SystemExit(f"{command} exited {done.returncode}: {done.stdout!r} {done.stderr!r}")
            return seconds

        def compare(case: str, code: int) -> None:
            pairs = [(run(assize, "gate", "--staged", code=code), run("git", "status")) for _ in range(args.runs)]
            gate, status = (statistics.median(column) * 1000 for column in zip(*pairs, strict=True))
            print(f"| {case} | {gate:.1f} ms | {status:.1f} ms |")

        for n in range(args.files):
            file = repo / f"src/m{n // FILES_PER_FOLDER}/f{n}.py"
            file.parent.mkdir(exist_ok=True)
            file.write_text(f"VALUE = {n}\n")
        for n in range(1, RECORDS + 1):
            (repo / f"docs/adr/{n:04}-keep-state.md").write_text(SETTLED.replace("# 101.", f"# {n}."))
        (repo / "assize.toml").write_text('[policy]\nmin_assurance = "checks"\n')
        run("git", "init")
        run("git", "add", "--", ".", f":!{DRAFT}")
        run(
            "git",
            "-c",
            "user.name=Bench",
            "-c",
            "user.email=bench@example.org",
            "-c",
            "gc.auto=0",
            "commit",
            "-m",
            "Start",
        )
        run("git", "gc")
        # Git reads every file that is as new as its index, which would slow `git status` unfairly.
        time.sleep(1.1)
        run("git", "add", "-A")
        run("git", "status")

        print("| One staged ADR | `assize gate --staged` | `git status` |\n|---|---|---|")
        compare("With no record", 4)
        run(assize, "review", DRAFT)
        run("git", "add", "-A")
        compare("With a signed record", 0)


if __name__ == "__main__":
    main()
