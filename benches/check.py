#!/usr/bin/env python3
"""Times `assize check` beside `adrs doctor` on renumbered copies of real ADRs, and prints a Markdown table.

Needs git and GNU time. docs/benchmarks.md describes the inputs.
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

NUMBERED = re.compile(r"\d+(-.*\.md)")
TITLE_NUMBER = re.compile(r"^(# ?)\d+", re.MULTILINE)
FILES_PER_FOLDER = 500


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.megabytes:.0f} MB"


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def generate(root: Path, originals: Sequence[Path], records: int, files: int) -> None:
    """Links keep their targets, so most are dead. Two faults are planted, for `verify` to look for."""
    write(root / ".adr-dir", "doc/adr\n")
    texts = [(NUMBERED.sub(r"\1", path.name), path.read_text(encoding="utf-8")) for path in originals]
    for n in range(1, records + 1):
        name, text = texts[(n - 1) % len(texts)]
        planted = "\nSee [the plan](planted.md).\n" if n == records else ""
        write(root / f"doc/adr/{n:04}{name}", TITLE_NUMBER.sub(rf"\g<1>{n}", text, count=1) + planted)
    for n in range(1, files + 1):
        cited = records + 1 if n == files else n % records + 1
        code = f"# See ADR-{cited}.\ndef total_{n}(orders):\n    return sum(orders)\n"
        write(root / f"src/m{n // FILES_PER_FOLDER}/f{n}.py", code)
    settings = ["-c", "user.name=Bench", "-c", "user.email=bench@example.org", "-c", "gc.auto=0"]
    # Git rereads files that are as new as its index, which no real checkout makes it do for long.
    time.sleep(1)
    for command in (["init"], ["add", "-A"], ["commit", "-m", "Generate"]):
        subprocess.run(["git", *settings, *command], cwd=root, check=True, capture_output=True)


def measure(command: Sequence[str], root: Path, runs: int, exits: Sequence[int]) -> Cost:
    """The median wall time and the highest peak memory, after one run to warm the cache."""
    costs = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%M", *command],
            cwd=root,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - start
        if done.returncode not in exits:
            sys.exit(f"{' '.join(command)} exited {done.returncode}: {done.stderr}")
        costs.append(Cost(seconds, int(done.stderr.split()[-1]) / 1024))
    return Cost(statistics.median(cost.seconds for cost in costs[1:]), max(cost.megabytes for cost in costs))


def verify(assize: str, root: Path, records: int, files: int) -> None:
    """A fast run counts only if it read every record and found each planted fault."""
    report = json.loads(subprocess.run([assize, "check", "--json"], cwd=root, check=False, capture_output=True).stdout)
    planted = ["planted.md", *([f"cites ADR {records + 1},"] if files else [])]
    missed = [fault for fault in planted if not any(fault in finding["message"] for finding in report["findings"])]
    if report["checked"] != records or missed:
        sys.exit(f"checked {report['checked']} of {records} records, and missed {missed}")


def program(name: str) -> str:
    found = shutil.which(name)
    if not found:
        sys.exit(f"no program at {name}: build or install it first")
    return str(Path(found).resolve())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assize", help="a release build")
    parser.add_argument("folder", type=Path, help="a folder of ADRs named like 0001-title.md")
    parser.add_argument("--adrs", help="the adrs program; without it, only assize is timed")
    parser.add_argument("--records", type=int, nargs="+", default=[100, 5_000])
    parser.add_argument("--files", type=int, nargs="*", default=[50_000], help="source files beside the fewest records")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    assize, adrs = program(args.assize), args.adrs and program(args.adrs)
    program("time")
    originals = sorted(path for path in args.folder.glob("*.md") if NUMBERED.fullmatch(path.name))
    if not originals:
        sys.exit(f"{args.folder} holds no ADR named like 0001-title.md")

    print("| ADRs | Source files | `assize check` | With `--strict` | `adrs doctor` | Times faster | With `--strict` |")
    print("|---|---|---|---|---|---|---|")
    for records, files in [(n, 0) for n in args.records] + [(min(args.records), n) for n in args.files]:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            generate(root, originals, records, files)
            verify(assize, root, records, files)
            # Each program has an exit code of its own for findings.
            ours = [measure([assize, "check", *flags], root, args.runs, (0, 2)) for flags in ([], ["--strict"])]
            theirs = measure([adrs, "doctor"], root, args.runs, (0, 1)) if adrs and not files else None
        ratios = [f"{theirs.seconds / cost.seconds:.1f}" if theirs else "" for cost in ours]
        cells = [f"{records:,}", f"{files:,}", *ours, theirs or "", *ratios]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
