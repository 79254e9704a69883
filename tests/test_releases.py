"""What was written for a release, or by one, works in every later one."""

import gzip
import json

import pytest

from harness import LINK_SHARED, ROOT, TRACK, line_of

pytestmark = pytest.mark.parametrize(
    "release", sorted((ROOT / "tests/releases").iterdir()), ids=lambda path: path.name
)

MISTAKES = ("over-release", "dead-owner", "lost")
WORDING = {"message", "advice", "notes", "graph", "chart"}


def holds_all_of(new, old):
    """Fields may be added, and sentences and drawings may change."""
    if isinstance(old, dict):
        return all(k in new and (k in WORDING or holds_all_of(new[k], old[k])) for k in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds_all_of, new, old))
    return new == old


def test_client_still_runs(work, release):
    source = release / "client.c"
    client = work.build(source, "-Wall", "-Werror", *LINK_SHARED)
    assert work.execute(client).stdout == "not recorded\n"
    assert work.run(client).stdout == "recorded\n"
    found = {finding["kind"]: finding["site"]["line"] for finding in work.findings()}
    assert found == {kind: line_of(source, f"/* {kind} */") for kind in MISTAKES}
    work.gate("--baseline", release / "baseline.json", status=0)


def test_its_static_library_is_still_recorded(work, release):
    source = release / "linked.c"
    program = work.build(source)
    work.run(program, "as a later one")
    report = work.report()
    (gap,) = report["run"]["gaps"]
    assert "libtrack is newer" in gap
    found = {f["kind"]: f["site"]["line"] for f in report["findings"] if f["kind"] != "load-health"}
    mistakes = ("stale-use", "over-release", "dead-owner")
    assert found == {kind: line_of(source, f"/* {kind} */") for kind in mistakes}
    assert work.sql("SELECT type, key, bytes, gpu_bytes, kept, tag, parent FROM objects") == [
        ("Level", None, 1, 0, 1, None, None),
        ("Font", "sans.ttf", 100, 200, 1, "ui", 1),
        ("Mesh", "cube", 300, 0, 0, None, 2),
    ]
    marks = work.sql("SELECT kind, name, frame FROM snapshots WHERE name IS NOT NULL ORDER BY id")
    assert marks == [("mark", "loaded", 0), ("cycle", "menu", 1)]

    # For TRACK_OUTPUT, it has a collector started and executes the program again.
    script = """answer=$("$0" collect -o own.db --pid $$) || exit
    LD_PRELOAD=$(echo "$answer" | sed -n 1p) TRACK_COLLECTOR=$(echo "$answer" | sed -n 2p) exec "$1"
    """
    work.execute("sh", "-c", script, TRACK, program)


def test_record_still_reads(work, release):
    work.record.write_bytes(gzip.decompress((release / "run.db.gz").read_bytes()))
    assert holds_all_of(work.report(), json.loads((release / "report.json").read_text()))
    for command in ("sites", "why", "lineage", "stairs", "churn", "frames", "diff"):
        assert work.json(command)["format"] == 1
    work.gate("--baseline", release / "baseline.json", status=0)
    verdict = work.gate("--policy", release / "policy.json", status=1)
    assert [finding["kind"] for finding in verdict["suppressed"]] == ["lost"]


def test_views_and_probe_file_still_work(work, release):
    work.run("ls", flags=["--probe", release / "probe.json"])
    assert work.report()["run"]["complete"]
    for name in (release / "views.txt").read_text().split():
        work.sql(f"SELECT {name} FROM {name.split('.')[0]}")
