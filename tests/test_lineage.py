"""track lineage: what it chooses, what it shows, and its pictures."""

from xml.etree import ElementTree

import pytest

from harness import line_of


def test_a_mark_shows_the_holders_and_parents_of_that_moment(work, reference_scenarios):
    work.run(reference_scenarios, "family")
    assert work.json("lineage", "oak.png")["objects"] == []
    (early,) = work.json("lineage", "trees/*", "--at", "menu#1")["objects"]
    assert (early["key"], early["references"]) == ("trees/oak.png", 1)
    (holder,) = [tie for tie in early["held_by"] if tie["relation"] == "reference"]
    assert holder["site"]["line"] == line_of("references/scenarios.c", "/* oak */")
    late = work.json("lineage", "--type", "Texture", "--at", "menu#-1")
    assert (late["mark"], late["objects"][0]["references"]) == ("menu#2", 2)
    (scene,) = work.json("lineage", "forest", "--at", "menu")["objects"]
    assert scene["holds"][-1]["key"] == "trees/oak.png"


def test_with_no_choice_it_shows_the_findings(work, reference_scenarios):
    work.run(reference_scenarios, "pins")
    (material,) = work.json("lineage", "--calls", "2")["objects"]
    (holder,) = material["held_by"]
    assert (holder["kind"], holder["name"], holder["guilty"]) == ("global", "singleton", True)
    assert [(item["type"], item["count"]) for item in material["holds"]] == [("Texture", 3)]
    assert [call["action"] for call in material["calls"]] == ["take", "release"]
    assert work.json("lineage", "--finding", "1") == work.json("lineage")
    assert "held by global singleton: 1 reference" in work.track("lineage", work.record).stdout


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        (["nothing"], 'no object with the key "nothing"'),
        (["Node"], "put --type before it"),
        (["--type", "Nothing"], 'no object of the type "Nothing"'),
        (["--finding", "7"], "the report has 1 finding"),
        (["--at", "never"], 'it has start, end, "linked"'),
        (["--at", "linked#2"], '"linked" (1 time)'),
        (["--at", "start"], "nothing is alive at the start"),
    ],
)
def test_a_wrong_choice_is_named(work, reference_scenarios, arguments, complaint):
    work.run(reference_scenarios, "cycle")
    assert complaint in work.track("lineage", work.record, *arguments, status=2).stderr


def test_a_crowd_is_one_node_and_its_text_stays_text(work, reference_scenarios):
    text = '"];x->y[<b>&amp;\\N\\'
    work.run(reference_scenarios, "crowd", text)
    graph = work.json("lineage")["graph"]
    assert [(node["count"], node["emphasis"]) for node in graph["nodes"]] == [
        (1, "caution"),
        (20000, "dead"),
    ]
    assert [(edge["count"], edge["emphasis"]) for edge in graph["edges"]] == [(20000, "guilty")]
    work.track("lineage", work.record, "-o", "crowd.svg")
    shown = list(ElementTree.parse(work.path / "crowd.svg").getroot().itertext())
    assert f"20,000 × {text}" in shown
    assert f'"{text}"' in shown


def test_images_need_dot(work, reference_scenarios):
    work.run(reference_scenarios, "cycle")
    for name, start in (("a.png", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.dot", b"digraph")):
        work.track("lineage", work.record, "-o", name)
        assert (work.path / name).read_bytes().startswith(start)
    result = work.track("lineage", work.record, "-o", "b.svg", env={"PATH": "/none"}, status=2)
    assert "install the package graphviz" in result.stderr
    assert not (work.path / "b.svg").exists()


def test_a_mark_is_shown_in_the_process_that_has_the_objects(work, scripted_game):
    work.run("sh", "-c", '"$0" idle 2; "$0" textures 1 idle 2; "$0" idle 2', scripted_game)
    shown = work.json("lineage", "hero.png", "--at", "menu#2")
    assert [item["references"] for item in shown["objects"]] == [1]
    assert "3 processes have this mark" in shown["notes"][0]
