"""track lineage: what it chooses, what it shows, and its pictures."""

from xml.etree import ElementTree

import pytest

from harness import line_of


def related(item, relation):
    return [child for child in item["children"] if child.get("relation") == relation]


def test_a_mark_shows_the_holders_and_parents_of_that_moment(work, reference_scenarios):
    work.run(reference_scenarios, "family")
    assert work.json("lineage", "oak.png")["objects"] == []
    (early,) = work.json("lineage", "trees/*", "--at", "menu#1")["objects"]
    assert (early["key"], early["references"]) == ("trees/oak.png", 1)
    (holder,) = related(early, "held by")
    assert holder["frame"]["line"] == line_of("references/scenarios.c", "/* oak */")
    (late,) = work.json("lineage", "--type", "Texture", "--at", "menu")["objects"]
    assert late["references"] == 2
    (scene,) = work.json("lineage", "forest", "--at", "menu")["objects"]
    assert [item["key"] for item in scene["children"] if "relation" in item][-1] == "trees/oak.png"


def test_with_no_choice_it_shows_the_findings(work, reference_scenarios):
    work.run(reference_scenarios, "pins")
    (material,) = work.json("lineage", "--calls", "2")["objects"]
    (holder,) = related(material, "held by")
    assert (holder["type"], holder["guilty"]) == ("global singleton", True)
    assert [(item["type"], item["count"]) for item in related(material, "holds")] == [
        ("Texture", 3)
    ]
    assert [call["action"] for call in material["children"][-1]["children"]] == ["take", "release"]
    assert work.json("lineage", "--finding", "1") == work.json("lineage")


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        (["nothing"], 'no object with the key "nothing"'),
        (["--type", "Nothing"], 'no object of the type "Nothing"'),
        (["--finding", "7"], "the report has 1 finding"),
        (["--at", "never"], "it has linked"),
        (["--at", "linked#2"], "only 1 mark"),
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
