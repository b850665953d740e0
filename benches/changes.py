#!/usr/bin/env python3
"""Times `assize list --for` beside `assize check` in real repositories, and prints a Markdown table."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("files", type=Path, nargs="+", help="a source file of each repository")
    parser.add_argument("--runs", type=int, default=21)
    args = parser.parse_args()
    print("| File | ADRs | `list --for` | `check` |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as home:

        def run(folder: Path, *arguments: str) -> tuple[float, bytes]:
            command = [args.binary.resolve(), *arguments, "--exit-zero"]
            env = {"PATH": os.environ["PATH"], "HOME": home}
            started = time.perf_counter()
            done = subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)
            return time.perf_counter() - started, done.stdout

        for file in args.files:
            adrs = len(json.loads(run(file.parent, "list", "--json")[1])["records"])
            commands = [["list", "--for", file.name], ["check"]]
            pairs = [[run(file.parent, *command)[0] for command in commands] for _ in range(args.runs)]
            listing, check = (statistics.median(column) * 1000 for column in zip(*pairs, strict=True))
            print(f"| `{file.name}` | {adrs} | {listing:.0f} ms | {check:.0f} ms |")


if __name__ == "__main__":
    main()
