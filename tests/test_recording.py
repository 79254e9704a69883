"""Real programs are recorded exactly: their output, their totals and their stacks."""

import re
import shutil

import pytest

from harness import LINK_STATIC, ROOT, functions
from oracle import assert_stacks_equal_oracles

LUA = "local t = {} for i = 1, 3000 do t[i] = ('x'):rep(i % 50):gsub('x', tostring) end print(#t)"
SQL = """CREATE TABLE t(a, b); CREATE INDEX i ON t(b);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
    INSERT INTO t SELECT i, hex(i * 7919) FROM n; SELECT count(DISTINCT b) FROM t;"""
PYTHON = "import json, sys; print(json.dumps([str(n) * 99 for n in range(300)])[:40]); sys.exit(3)"
REAL_PROGRAMS = {
    "lua": (["lua5.4", "-e", LUA], 0),
    "sqlite": (["sqlite3", ":memory:", SQL], 0),
    "python": (["/usr/bin/python3", "-c", PYTHON], 3),
}


@pytest.mark.parametrize("name", REAL_PROGRAMS)
def test_output_and_status_are_unchanged(work, name):
    command, status = REAL_PROGRAMS[name]
    native = work.execute(*command, status=status)
    recorded = work.run(*command, status=status, flags=["--quiet"])
    assert (recorded.stdout, recorded.stderr) == (native.stdout, native.stderr)
    assert work.report()["run"]["complete"]


@pytest.mark.parametrize("name", [*REAL_PROGRAMS, "frames"])
def test_stacks_equal_libunwinds(work, built, name):
    command, status = REAL_PROGRAMS.get(name) or ([built("recorder/frames.c")], 0)
    oracle = built("recorder/oracle.c", "-shared", "-fPIC", "-lunwind")
    settings = (f"LD_PRELOAD={oracle}", "ORACLE_OUTPUT=stacks", "PYTHONMALLOC=malloc")
    work.run("env", *settings, *command, status=status, env={"LC_ALL": "C"})
    assert_stacks_equal_oracles(work)


def test_totals_equal_valgrinds(work, built):
    command = (built("kinds/blocks.c"), "totals")
    log = work.execute("valgrind", "--run-libc-freeres=no", *command).stderr.replace(",", "")
    live_bytes, live = re.search(r"in use at exit: (\d+) bytes in (\d+)", log).groups()
    total, total_bytes = re.search(r"usage: (\d+) allocs \d+ frees (\d+) bytes", log).groups()
    work.run(*command)
    fields = ("live_count", "live_bytes", "total_count", "total_bytes")
    ours = [sum(site[field] for site in work.sites()) for field in fields]
    assert ours == [int(live), int(live_bytes), int(total), int(total_bytes)]


def test_record_reads_without_the_program(work, built):
    program = shutil.copy(built("kinds/blocks.c"), work.path)
    work.run(program, "leak")
    (work.path / "blocks").unlink()
    (site,) = work.sites("leak")
    assert functions(site["stack"])[:2] == ["leak", "main"]
    assert site["stack"][0]["file"].endswith("scenario.h")


@pytest.mark.parametrize("ring, clock", [("16KiB", ""), ("2MiB", ""), ("2MiB", "monotonic")])
def test_handoffs_between_threads_are_counted_exactly(work, built, ring, clock):
    program = built(ROOT / "bench/workloads/handoff.c", *LINK_STATIC)
    result = work.run(program, 4, 20000, flags=["--ring-size", ring], env={"TRACK_CLOCK": clock})
    made, kept = map(int, result.stdout.split())
    sites = work.sites("make_parcel")
    assert sum(site["total_count"] for site in sites) == 2 * made
    assert sum(site["live_count"] for site in sites) == 2 * kept
    assert work.sql("SELECT count(*), sum(reference_count) FROM objects") == [(kept, kept)]
    assert work.sql("SELECT * FROM misuse") == []
    assert work.report()["run"]["complete"]


def test_documented_views_exist(work):
    work.run("true")
    pages = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    views = [name for (name,) in work.sql("SELECT name FROM sqlite_schema WHERE type = 'view'")]
    assert len(views) > 5
    for view in views:
        work.sql(f"SELECT * FROM {view}")
        columns = [column[1] for column in work.sql(f"PRAGMA table_info({view})")]
        assert [name for name in (view, *columns) if f"`{name}`" not in pages] == []
