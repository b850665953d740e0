#!/usr/bin/env python3
"""Times hooks that have nothing to do beside `assize --version`, and prints a Markdown table.

Needs git. The ADRs are renumbered copies of those in examples/.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from check import generate, program, write

EXAMPLES = sorted((Path(__file__).resolve().parent.parent / "examples/docs/adr").glob("*.md"))
BUILD = {"tool_name": "Bash", "tool_input": {"command": "cd src && cargo test --quiet 2>&1 | tail -20"}}
EVENTS: dict[str, dict[str, object]] = {
    "Before a read": {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": "src/a.rs"}},
    "Before an edit": {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": {"file_path": "src/a.rs"}},
    "Before a command": {"hook_event_name": "PreToolUse", **BUILD},
    "After a command": {"hook_event_name": "PostToolUse", **BUILD},
    "End of turn": {"hook_event_name": "Stop"},
}


def run(command: list[str], root: Path, event: dict[str, object]) -> tuple[float, bytes]:
    given = json.dumps({"session_id": "bench", "cwd": str(root), **event}).encode()
    environment = {"PATH": os.environ["PATH"], "HOME": str(root.parent)}
    start = time.perf_counter()
    done = subprocess.run(command, cwd=root, env=environment, input=given, capture_output=True, check=True)
    return time.perf_counter() - start, done.stdout


def measure(assize: str, root: Path, runs: int) -> list[float]:
    """The median times of `--version` and of each event. They take turns, so that other load affects all alike."""
    hook = [assize, "hook", "--host", "claude"]
    rounds = []
    for _ in range(runs + 1):
        version = run([assize, "--version"], root, {})[0]
        answers = [run(hook, root, event) for event in EVENTS.values()]
        if any(answer for _, answer in answers):
            sys.exit(f"a hook had something to say: {answers}")
        rounds.append([version, *(seconds for seconds, _ in answers)])

    # A fast run counts only if the same events notice a change.
    run(hook, root, EVENTS["Before a command"])
    with min((root / "doc/adr").iterdir()).open("a") as record:
        record.write("\nThe old stores are then shut down.\n")
    if b"MANDATORY" not in run(hook, root, EVENTS["After a command"])[1]:
        sys.exit("the hook missed a changed ADR")
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assize", help="a release build")
    parser.add_argument("--records", type=int, nargs="*", default=[10, 100, 1_000])
    parser.add_argument("--runs", type=int, default=200)
    args = parser.parse_args()

    print(f"| ADRs | `--version` | {' | '.join(EVENTS)} |\n{'|---' * (len(EVENTS) + 2)}|")
    for records in args.records:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder) / "repo"
            write(root / "assize.toml", '[hooks]\nhand_over = ["planner"]\n')
            write(root / "src/a.rs", "")
            generate(root, EXAMPLES, records, 0)
            version, *hooks = measure(program(args.assize), root, args.runs)
        ratios = " | ".join(f"{seconds / version:.2f}" for seconds in hooks)
        print(f"| {records:,} | {version * 1000:.1f} ms | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
