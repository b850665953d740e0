#!/usr/bin/env python3
"""Times a four-context pack, with its checks and sweep, beside Playwright's four bare full-page screenshots.

Prints a Markdown table. Needs Linux, Chromium, Node.js and Debian's python3-doc.
"""

import argparse
import functools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PLAYWRIGHT = "playwright-core@1.66.1"
BASELINE = Path(__file__).resolve().parent / "playwright/fullpage.js"
PAGES = ["index.html", "library/json.html", "library/stdtypes.html"]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def peak_megabytes(pid: int) -> float:
    """Of that process alone: the browser's memory is not the program's own."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return max((int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM")), default=0)


def measure(command: Sequence[str], folder: Path) -> Cost:
    environment = {**os.environ, "NODE_PATH": str(folder / "node_modules")}
    start, peak = time.perf_counter(), 0.0
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as child,
    ):
        while child.poll() is None:
            peak = max(peak, peak_megabytes(child.pid))
            time.sleep(0.02)
        if child.returncode != 0:
            log.seek(0)
            sys.exit(f"{' '.join(command)} exited {child.returncode}: {log.read()}")
    return Cost(time.perf_counter() - start, peak)


def count_tiles(pack: Path) -> int:
    """A fast run counts only if it captured all of four contexts, and ran every check and the sweep to the end."""
    manifest = json.loads((pack / "manifest.json").read_text())
    coverages = [context["coverage"] for context in manifest["contexts"]]
    if [it["reviewed_height_px"] == it["page_height_px"] for it in coverages] != [True] * 4:
        sys.exit(f"the pack is not whole: {coverages}")
    if not manifest["gates"] or any(gate["outcome"] == "unknown" for gate in manifest["gates"]):
        sys.exit("a check did not run to its end")
    if gaps := json.loads((pack / "evidence/capture.json").read_text())["not_captured"]:
        sys.exit(f"something was not captured: {gaps}")
    return sum(len(context["tiles"]) for context in manifest["contexts"])


def compare(assize: str, url: str, folder: Path, runs: int) -> str:
    """The two take turns, so that a busy machine slows both alike."""
    ours, theirs = [], []
    for _ in range(runs):
        theirs.append(measure(["node", str(BASELINE), url, "."], folder).seconds)
        ours.append(measure([assize, "review-pack", "create", url, "--out", "pack"], folder))
    seconds, baseline = statistics.median(cost.seconds for cost in ours), statistics.median(theirs)
    return (
        f"{count_tiles(folder / 'pack')} | {seconds:.1f} s | {baseline:.1f} s | {seconds / baseline:.2f} | "
        f"{max(cost.megabytes for cost in ours):.0f} MB | {os.getloadavg()[0]:.1f}"
    )


def peak_of_a_run(assize: str, urls: Sequence[str], folder: Path) -> float:
    """One review of all those pages by the checks alone, with its report."""
    flags = ["--context", "desktop", "--min-assurance", "checks", "--exit-zero"]
    peak = measure([assize, "review", *flags, "--out", f"run-{len(urls)}", *urls], folder).megabytes
    if len(list(folder.glob(f"run-{len(urls)}/*/manifest.json"))) != len(urls):
        sys.exit("a page was not captured")
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assize", help="a release build")
    parser.add_argument("--site", type=Path, default=Path("/usr/share/doc/python3/html"), help="the folder to serve")
    parser.add_argument("--pages", nargs="*", default=PAGES)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--memory", action="store_true", help="measure a run over 10 and over 100 pages instead")
    args = parser.parse_args()
    if not (assize := shutil.which(args.assize)):
        sys.exit(f"no program at {args.assize}: build it first")
    if not args.site.is_dir():
        sys.exit(f"no folder at {args.site}: install python3-doc, or give --site")

    handler = functools.partial(QuietHandler, directory=str(args.site))
    with tempfile.TemporaryDirectory() as scratch, Server(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assize, address = str(Path(assize).resolve()), f"http://127.0.0.1:{server.server_port}"
        if args.memory:
            files = [*args.site.glob("library/*.html"), *args.site.glob("c-api/*.html")]
            shortest = sorted(files, key=lambda file: file.stat().st_size)[:100]
            urls = [f"{address}/{file.relative_to(args.site)}" for file in shortest]
            for some in (urls[9::10], urls):
                print(f"{len(some)} pages: {peak_of_a_run(assize, some, Path(scratch)):.0f} MB", flush=True)
        else:
            subprocess.run(["npm", "install", "--silent", "--prefix", scratch, PLAYWRIGHT], check=True)
            print("| Page | Tiles | Assize | Playwright | Ratio | Assize's memory | Load average |")
            print("|---|---|---|---|---|---|---|")
            for page in args.pages:
                print(f"| {page} | {compare(assize, f'{address}/{page}', Path(scratch), args.runs)} |", flush=True)
        server.shutdown()


if __name__ == "__main__":
    main()
