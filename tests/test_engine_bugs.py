"""Each mistake of the example engine gives one finding, at the line that its comment marks."""

import math
import re
from xml.etree import ElementTree

import pytest

from harness import LINK_SHARED, ROOT, Workspace

SOURCES = sorted((ROOT / "examples" / "engine").glob("*.c"))
BUGS = {
    "forgotten-material": ("unreleased", "error"),
    "singleton-cache": ("stair-step", "error"),
    "kept-listeners": ("stair-step", "error"),
    "cancelled-load": ("unreleased", "error"),
    "double-release": ("over-release", "error"),
    "use-before-ready": ("stale-use", "error"),
    "icon-reload": ("reload-churn", "warning"),
    "two-spellings": ("duplicate-load", "warning"),
    "acquire-storm": ("acquire-storm", "warning"),
    "graph-clones": ("burst", "warning"),
    "both-scenes": ("scene-overlap", "warning"),
    "useless-prefetch": ("load-health", "warning"),
}
COUNTS = {"acquire-storm": 248, "graph-clones": 486, "two-spellings": 2}

# What a bug costs is how much it raises one of these.
LAST_CYCLE = "(SELECT max(id) FROM snapshot WHERE kind = 'cycle')"
HEAP = f"SELECT heap_bytes FROM snapshots WHERE id = {LAST_CYCLE}"
OBJECTS = f"""SELECT total(bytes) FROM (
    SELECT max(snapshot), live_bytes + live_gpu_bytes AS bytes FROM object_site_change
    WHERE snapshot <= {LAST_CYCLE} GROUP BY site)"""
LOADED = "SELECT sum(bytes + gpu_bytes) FROM asset_loads"
PEAK = """SELECT max((SELECT sum(bytes + gpu_bytes) FROM asset_loads WHERE loaded_ns <= at.loaded_ns
                      AND coalesce(unloaded_ns > at.loaded_ns, 1))) FROM asset_loads at"""
COSTS = {
    "singleton-cache": OBJECTS, "kept-listeners": HEAP,
    "cancelled-load": HEAP, "double-release": OBJECTS, "use-before-ready": OBJECTS,
    "icon-reload": LOADED, "two-spellings": LOADED, "acquire-storm": OBJECTS,
    "both-scenes": PEAK, "useless-prefetch": LOADED,
}


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("engine"))
    return work.build(SOURCES[0], *SOURCES[1:], "-O1", *LINK_SHARED, output="engine")


@pytest.fixture(scope="module")
def fixed(tmp_path_factory, engine):
    work = Workspace(tmp_path_factory.mktemp("fixed"))
    work.run(engine)
    return work


def measure(work, query):
    return work.sql(query)[0][0]


def problems(work, *arguments):
    report = work.report(*arguments)
    assert report["run"]["complete"]
    return [f for f in report["findings"] if f["severity"] != "note"]


def marked_line(bug):
    (place,) = [(str(source), number) for source in SOURCES
                for number, line in enumerate(source.read_text().splitlines(), 1)
                if f"/* BUG: {bug} */" in line]
    return place


def test_the_fixed_engine_is_clean_and_matches_its_manifest(work, engine):
    work.run(engine, "--assets", work.path)
    assert problems(work) == []
    manifest = work.json("churn", "--manifest", "manifest.json")["manifest"]
    assert manifest["unlisted"] == manifest["collisions"] == []
    assert all(price["peak_bytes"] > 0 for price in manifest["prices"])


def test_every_bug_is_tested_as_the_engine_describes_it(work, engine):
    listed = [line.split()[:2] for line in work.execute(engine, "--help").stdout.splitlines()]
    assert listed[-len(BUGS) - 1:] == [[], *[[bug, kind] for bug, (kind, _) in BUGS.items()]]


@pytest.mark.parametrize("bug", BUGS)
def test_a_bug_gives_its_finding(work, engine, fixed, bug):
    work.run(engine, "--bug", bug)
    found = problems(work)
    assert [(f["kind"], f["severity"]) for f in found] == [BUGS[bug]]
    assert (found[0]["site"]["file"], found[0]["site"]["line"]) == marked_line(bug)
    if bug in COUNTS:
        assert found[0]["count"] == COUNTS[bug]
    if bug in COSTS:
        assert found[0]["bytes"] == pytest.approx(
            measure(work, COSTS[bug]) - measure(fixed, COSTS[bug]), rel=0.02, abs=256)
    for command in "report", "gate":
        screen = work.track(command, work.record, status=None).stdout
        assert len(screen.splitlines()) <= 24 and f"/* BUG: {bug} */" in screen
        assert "advice: " in screen and " 0 B  " not in screen


def test_a_leak_costs_what_it_held_when_its_table_was_freed(work, engine):
    work.run(engine, "--bug", "forgotten-material")
    (finding,) = problems(work)
    glow = dict(work.sql("SELECT key, bytes + gpu_bytes FROM asset_loads WHERE key LIKE '%/glow%'"))
    assert {pin["key"]: pin["bytes"] for pin in finding["pins"]} == glow
    assert finding["bytes"] == sum(glow.values()) == 136 * 1024 + 256


def test_a_burst_costs_its_copies(work, engine, fixed):
    work.run(engine, "--bug", "graph-clones")
    ((size,),) = fixed.sql("SELECT DISTINCT bytes FROM asset_loads WHERE key = 'ai/goblin.graph'")
    assert problems(work)[0]["bytes"] == COUNTS["graph-clones"] * size


def test_the_graph_explains_a_forced_end_and_names_the_parent_at_its_own_arrow(work, engine):
    work.run(engine, "--bug", "forgotten-material", "--cycles", "1")
    assert "destroyed by force  at assets_stop" in work.track("lineage", work.record).stdout
    image = ElementTree.fromstring(work.track("lineage", work.record, "--format", "svg").stdout)
    places = {text.text: (float(text.get("x")), float(text.get("y")))
              for text in image.iterfind(".//{*}text")}
    assert 'destroyed by force, "materials/glow.material"' in places
    assert any(text.startswith("By force: it was still held") for text in places)
    (parent,) = [place for text, place in places.items() if text == "parent"]
    arrows = {edge.find("{*}path").get("stroke-dasharray") is not None:
              [float(n) for n in re.findall(r"-?[\d.]+", edge.find("{*}path").get("d"))[:2]]
              for edge in image.iterfind(".//{*}g[@class='edge']")}
    assert math.dist(parent, arrows[True]) < 40 < math.dist(parent, arrows[False])
