"""What was written for a release, or by one, works in every later one."""

import gzip
import json

import pytest

from harness import LINK_SHARED, ROOT, line_of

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


def test_record_still_reads(work, release):
    work.record.write_bytes(gzip.decompress((release / "run.db.gz").read_bytes()))
    assert holds_all_of(work.report(), json.loads((release / "report.json").read_text()))
    for command in ("sites", "lineage", "stairs", "churn", "frames", "diff"):
        assert work.json(command)["format"] == 1
    work.gate("--baseline", release / "baseline.json", status=0)
    verdict = work.gate("--policy", release / "policy.json", status=1)
    assert [finding["kind"] for finding in verdict["suppressed"]] == ["lost"]


def test_views_and_probe_file_still_work(work, release):
    work.run("ls", flags=["--probe", release / "probe.json"])
    assert work.report()["run"]["complete"]
    for name in (release / "views.txt").read_text().split():
        work.sql(f"SELECT {name} FROM {name.split('.')[0]}")
