#!/usr/bin/env python3
"""Times `assize check` beside `adrs doctor` on generated repositories, and prints a Markdown table.

Needs git and GNU time. docs/benchmarks.md describes the inputs.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

NYGARD = """\
# {n}. Keep the orders of region {n} in one store

Date: 2024-03-18

## Status

Accepted

## Context

The orders of region {n} are spread over three stores, and each report has to join them by hand.
{context}
{details}

## Decision

We will keep the orders in one store, and move the older ones there in the night window.

## Consequences

Reports become simple, but the move needs a weekend and the store has to grow.
"""
MADR = """\
---
number: {n}
title: Keep the orders of region {n} in one store
status: accepted
date: 2024-03-18
decision-makers:
  - Orders team
---

# Keep the orders of region {n} in one store

## Context and Problem Statement

The orders of region {n} are spread over three stores, and each report has to join them by hand.
{context}

## Decision Drivers

* Reports must be ready by morning.
* The move may take one weekend at most.

## Considered Options

* One store
* A nightly copy

## Decision Outcome

Chosen option: "One store", because a copy is always a day behind.
{details}

### Consequences

* Good, because reports become simple.
* Bad, because the move needs a weekend and the store has to grow.

### Confirmation

A test compares the totals before and after the move.

## Pros and Cons of the Options

### One store

* Good, because each order has one home.
* Bad, because one fault stops every report.

### A nightly copy

* Good, because nothing has to move.
* Bad, because it is a day behind.
"""
SHAPES = {"Nygard": NYGARD, "MADR": MADR}
CITATIONS = """\
Today `total_{n}` in `src/m{folder}/f{n}.py` adds them up, as `f{n}.py:2` shows.
The existing `merge_orders_{n}` and `src/gone/f{n}_old.py` do the rest."""
DETAIL = """
* Store {k} holds the orders of one year. Its nightly export takes about forty minutes, and the finance team
  corrects a few differences by hand each week, because `order_id` is unique only within a store.
"""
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


def generate(root: Path, shape: str, records: int, files: int, size: int) -> None:
    """With files, each record also cites code, some of which is absent, so that every file must be read."""
    write(root / ".adr-dir", "doc/adr\n")
    details = "".join(DETAIL.format(k=k) for k in range((size - len(SHAPES[shape])) // len(DETAIL)))
    for n in range(1, records + 1):
        context = f"This follows [the last region]({max(n - 1, 1):04}-keep-orders.md)."
        if files:
            context += "\n" + CITATIONS.format(n=n, folder=n // FILES_PER_FOLDER)
        write(root / f"doc/adr/{n:04}-keep-orders.md", SHAPES[shape].format(n=n, context=context, details=details))
    for n in range(1, files + 1):
        write(root / f"src/m{n // FILES_PER_FOLDER}/f{n}.py", f"def total_{n}(orders):\n    return sum(orders)\n")
    settings = ["-c", "user.name=Bench", "-c", "user.email=bench@example.org", "-c", "gc.auto=0"]
    # Git rereads files that are as new as its index, which no real checkout makes it do for long.
    time.sleep(1)
    for command in (["init"], ["add", "-A"], ["commit", "-m", "Generate"]):
        subprocess.run(["git", *settings, *command], cwd=root, check=True, capture_output=True)


def measure(command: Sequence[str], root: Path, runs: int) -> Cost:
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
        if done.returncode != 0:
            sys.exit(f"{' '.join(command)} exited {done.returncode}: {done.stderr}")
        costs.append(Cost(seconds, int(done.stderr.split()[-1]) / 1024))
    return Cost(statistics.median(cost.seconds for cost in costs[1:]), max(cost.megabytes for cost in costs))


def verify(assize: str, root: Path, records: int, files: int) -> None:
    """A fast run counts only if it read every record and found each planted fault."""
    report = json.loads(subprocess.run([assize, "check", "--json"], cwd=root, check=True, capture_output=True).stdout)
    rules = ["reversibility", *(["missing-file", "missing-symbol"] if files else [])]
    counts = {rule: sum(finding["rule"] == rule for finding in report["findings"]) for rule in rules}
    if {report["checked"], *counts.values()} != {records}:
        sys.exit(f"expected {records} of each, but checked {report['checked']} and found {counts}")


def program(name: str) -> str:
    found = shutil.which(name)
    if not found:
        sys.exit(f"no program at {name}: build or install it first")
    return str(Path(found).resolve())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assize", help="a release build")
    parser.add_argument("--adrs", help="the adrs program; without it, only assize is timed")
    parser.add_argument("--records", type=int, nargs="*", default=[100, 1_000, 10_000])
    parser.add_argument("--files", type=int, nargs="*", default=[10_000, 100_000], help="sizes of repository")
    parser.add_argument("--bytes", type=int, default=3_400, help="the rough size of a record")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    assize, adrs = program(args.assize), args.adrs and program(args.adrs)
    program("time")

    cases = [(shape, n, 0) for shape in SHAPES for n in args.records]
    cases += [("Nygard", max(n // 100, 1), n) for n in args.files]
    print("| Shape | ADRs | Other files | `assize check` | `adrs doctor` | Times faster |\n|---|---|---|---|---|---|")
    for shape, records, files in cases:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            generate(root, shape, records, files, args.bytes)
            verify(assize, root, records, files)
            ours = measure([assize, "check"], root, args.runs)
            theirs = measure([adrs, "doctor"], root, args.runs) if adrs and not files else None
        ratio = f"{theirs.seconds / ours.seconds:.1f}" if theirs else ""
        print(f"| {shape} | {records:,} | {files:,} | {ours} | {theirs or ''} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
