"""The HTML report of a run with many stacks and frames: its size, and the time until headless
Chromium has drawn it. The slowest view is timed from a fresh load too."""

import statistics
import time
from pathlib import Path

from ..browser import Browser
from ..context import WORKLOADS, Bench
from ..table import Table, Target, at_most

SIZES = [(10_000, 100_000), (100_000, 1_000_000)]
VIEWS = ["findings", "timeline", "flames", "lifecycle", "sites", "objects"]


def seconds_to_open(browser: Browser, page: Path, view: str) -> float:
    started = time.perf_counter()
    browser.open(page, f"#{view}")
    return time.perf_counter() - started


def says(browser: Browser, page: Path, view: str, words: str) -> bool:
    browser.open(page, f"#{view}")
    return words in browser.evaluate(f"document.getElementById('{view}').innerText")


def run(bench: Bench) -> list[Table]:
    program = bench.compile(WORKLOADS / "sprawl.c", *bench.link_flags)
    record, page = bench.scratch / "run.db", bench.scratch / "report.html"
    table = Table("The report as a page",
                  ["Stacks", "Frames", "Written in (s)", "MB", "Opens in (s)", "Slowest view (s)"])
    for stacks, frames in SIZES:
        bench.run([bench.track, "run", "-o", record, "--", program, str(stacks), str(frames)])
        written = bench.run([bench.track, "report", record, "-o", page]).wall
        megabytes = page.stat().st_size / 1e6
        browser = Browser(bench.scratch / "profile")
        times = [
            statistics.median(seconds_to_open(browser, page, view) for _ in range(bench.rounds))
            for view in VIEWS
        ]
        is_frank = all([says(browser, page, "timeline", "frames were merged"),
                       says(browser, page, "flames", "merged into their callers"),
                       says(browser, page, "sites", "stacks are listed")])
        browser.close()
        bench.run(["true"])  # reaps Chromium's helpers, which would count in the next measurement
        table.rows.append([f"{stacks:,}", f"{frames:,}", f"{written:.2f}", f"{megabytes:.2f}",
                           f"{times[0]:.2f}", f"{max(times):.2f}"])
    table.targets = [
        at_most("Size of the larger page", megabytes, 10, " MB"),
        at_most("Time to open it on any view", max(times), 2, " s"),
        Target("It says what it merged", "yes" if is_frank else "no", "yes", is_frank),
    ]
    return [table]
