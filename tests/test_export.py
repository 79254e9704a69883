"""track export, read back as its viewers would."""

import json
import re

import pytest

from harness import LINK_SHARED, Workspace, line_of


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("export"))
    work.run(work.build("export/levels.c", *LINK_SHARED))
    return work


def export(work, *arguments, **options):
    return work.track("export", work.record, *arguments, **options)


def test_pprof_is_read_by_pprof(recorded):
    export(recorded, "-o", "heap.pb.gz")
    private = {"HOME": str(recorded.path), "GOTOOLCHAIN": "local"}
    raw = recorded.execute("go", "tool", "pprof", "-raw", "heap.pb.gz", env=private).stdout
    assert "alloc_space/bytes inuse_objects/count inuse_space/bytes[dflt] peak_space" in raw
    first_location = re.search(r"\s3 +3000 +3 +3000 +3000 +2000: (\d+) ", raw)[1]
    line = line_of("export/levels.c", "/* level */")
    assert re.search(rf"\s{first_location}: .* load_level \S*levels\.c:{line}\b", raw)
    assert 'tag:[a "tag"]' in raw


@pytest.mark.parametrize(
    "options, ending",
    [
        ([], ";main;load_level 3000"),
        (["--value", "allocations"], ";main;load_level 3"),
        (["--value", "lost"], ";main;load_level 2000"),
        (["--space", "objects"], ";main 4096"),
    ],
)
def test_folded_stacks(recorded, options, ending):
    (line,) = export(recorded, "--format", "folded", *options).stdout.splitlines()
    assert line.endswith(ending)


def test_sampled_objects_are_scaled_to_the_whole(work, scripted_game):
    work.run(scripted_game, "reload", 3999, flags=["--sample-objects", "25%"])
    result = export(work, "--format", "folded", "--space", "objects", "--value", "allocations")
    assert 3400 < int(result.stdout.split()[-1]) < 4600 and "estimates" in result.stderr


def test_an_empty_flame_graph_is_explained(recorded):
    result = export(recorded, "--format", "folded", "--space", "pool")
    assert result.stdout == "" and "--space" in result.stderr


def test_chrome_trace(recorded):
    events = json.loads(export(recorded, "--format", "chrome").stdout)["traceEvents"]

    def of(phase):
        return [event for event in events if event["ph"] == phase]

    assert "levels" in of("M")[0]["args"]["name"]
    assert [event["name"] for event in of("i")] == ["menu"] * 3
    assert [event["args"]["bytes"] for event in of("C") if event["name"] == "heap"][-1] == 3000
    frames = of("X")
    assert sum(frame["args"]["allocations"] for frame in frames) == 3
    assert all(a["ts"] + a["dur"] <= b["ts"] + 1e-6 for a, b in zip(frames, frames[1:]))
    assert [event["name"] for event in of("b")] == ['wall "1"\n.png'] * 3
    for begin, end in zip(of("b"), of("e"), strict=True):
        assert begin["id2"] == end["id2"] and begin["ts"] <= end["ts"]


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        ([], "needs --format"),
        (["--format", "pprf"], "pprof"),
        (["--format", "chrome", "--value", "peak"], "for pprof and folded"),
        (["--format", "folded", "-o", "run.db"], "will not overwrite"),
        (["--format", "folded", "-o", "/dev/full"], "No space left"),
    ],
)
def test_bad_usage_is_named(recorded, arguments, complaint):
    assert complaint in export(recorded, *arguments, status=2).stderr
