"""Blame on what real programs do with counted objects."""

import json
import platform

import pytest

from harness import LINK_SHARED, Workspace, line_of

NODES, INTERPRETER = "idioms/nodes.c", "idioms/interpreter.c"

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="patches x86-64 code")


def write_probe(path, name, **calls):
    counted = {"name": name, "model": "counted", "count": "read32(object)", **calls}
    path.write_text(json.dumps({"name": name, "types": [counted]}))
    return ["--probe", path]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """Each way to follow each program, as a binary and the options to record it with."""
    work = Workspace(tmp_path_factory.mktemp("idioms"))
    nodes = write_probe(
        work.path / "nodes.json", "node", create="node_new", take="node_retain",
        release=["node_release", "node_disown"],
    )
    objects = write_probe(
        work.path / "objects.json", "object", create="object_new", take="object_retain",
        release="object_release", destroy="object_finalize",
    )
    plain = work.build(NODES, "-fno-optimize-sibling-calls", compiler="clang")
    interpreter = work.build(INTERPRETER, "-O0")
    return {
        "annotated": (work.build(NODES, "-O0", "-DANNOTATED", *LINK_SHARED, output="noted"), []),
        "refs": (plain, ["--refs", "node_retain:node_release"]),
        "file": (plain, nodes),
        "collector": (interpreter, objects),
        "numbers": (interpreter, ["--refs", "value_dup:value_drop"]),
        "host": (interpreter, ["--refs", "object_retain:object_release"]),
    }


def problems(work, program, *arguments):
    binary, flags = program
    work.run(binary, *arguments, flags=flags)
    return [finding for finding in work.report()["findings"] if finding["severity"] != "note"]


@pytest.mark.parametrize("way", ["annotated", "refs", "file"])
@pytest.mark.parametrize(
    "scenario",
    ["deep_copy", "always_cycle", "always_dropped", "handover", "dropped_result", "runtime"],
)
def test_one_mistake_is_one_finding(work, programs, way, scenario):
    (finding,) = problems(work, programs[way], scenario, "leak")
    assert finding["site"]["line"] == line_of(NODES, f"leak: {scenario} ")
    assert problems(work, programs[way], scenario, "fixed") == []


def test_a_creation_that_came_back_is_not_blamed(work, programs):
    (finding,) = problems(work, programs["annotated"], "setter", "leak")
    assert finding["site"]["line"] == line_of(NODES, "set_target(camera, first)")
    assert finding["confidence"] == "ambiguous"
    assert line_of(NODES, "leak: setter") in [line["line"] for line in finding["suspects"]]


@pytest.mark.parametrize("scenario", ["collector", "numbers", "host"])
def test_an_interpreter(work, programs, scenario):
    (finding,) = problems(work, programs[scenario], scenario, "leak")
    assert finding["site"]["line"] == line_of(INTERPRETER, f"leak: {scenario} ")
    assert problems(work, programs[scenario], scenario, "fixed") == []
    assert bool(work.report()["run"]["gaps"]) == (scenario == "host")


def test_a_growing_vector_and_the_objects_own_type(work):
    flags = ["--refs", "intrusive_ptr_add_ref:intrusive_ptr_release"]
    (finding,) = problems(work, (work.build("idioms/queue.cpp"), flags), "leak")
    assert finding["site"]["line"] == line_of("idioms/queue.cpp", "leak: queue")
    assert finding["type"] == "Mesh" and "30 Mesh objects" in finding["message"]
    assert finding["signature"].endswith(":intrusive_ptr")


@pytest.mark.parametrize("compiler, level", [("c++", "-O2"), ("clang++", "-O0")])
def test_the_line_that_makes_a_vector_grow_is_innocent(work, compiler, level):
    queue = work.build("idioms/queue.cpp", level, "-DANNOTATED", *LINK_SHARED, compiler=compiler)
    (finding,) = problems(work, (queue, []), "leak")
    assert (finding["count"], finding["confidence"]) == (30, "inferred")
    assert finding["site"]["line"] == line_of("idioms/queue.cpp", "leak: queue")


@pytest.mark.parametrize("compiler", ["cc", "clang"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_lost_result_is_blamed_on_who_dropped_it(work, compiler, level):
    program = work.build("idioms/results.c", level, compiler=compiler)
    for culprit in "caller", "callee", "owner":
        (finding,) = problems(work, (program, []), culprit)
        assert finding["site"]["line"] == line_of("idioms/results.c", f"leak: {culprit}")
