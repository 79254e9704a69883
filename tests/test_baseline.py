"""Baselines, and the signatures that they rest on."""

import json

import pytest

from harness import LINK_SHARED, PROGRAMS, Workspace

USE = ["--baseline", "leaks.json"]
UPDATE = [*USE, "--update-baseline"]


def reasons(result):
    return [finding["reason"] for finding in result["findings"]]


def test_only_new_or_worse_findings_fail(work, play):
    play("textures 3 sound 1000")
    assert len(work.gate(*UPDATE, status=0)["known"]) == 2
    play("textures 2 sound 1050")
    work.gate(*USE, status=0)
    play("textures 4 sound 2000 fonts 1")
    assert sorted(reasons(work.gate(*USE, status=1))) == [
        "not in the baseline",
        "worse than the baseline's 1 reference and 1000 B",
        "worse than the baseline's 3 references and 4 KiB",
    ]
    play("textures 4")
    result = work.gate(*USE, "--set", "baseline.count_tolerance=50%", status=0)
    assert result["fixed"] == ["unreleased:game.c:leak_sound:Sound"]


def test_a_higher_count_is_not_hidden_by_a_record_with_more_bytes(work, play):
    play("sound 1000")
    work.gate(*UPDATE, status=0)
    play("sound 1 sound 1 sound 1", output="many.db")
    assert "another record has 3" in reasons(work.gate("many.db", *USE, status=1))[0]
    work.gate("many.db", *UPDATE, status=0)
    for record in ("run.db", "many.db"):
        work.track("gate", record, *USE)


def test_a_warning_that_becomes_an_error_is_worse(work, play):
    play("sound 1")
    work.gate(*UPDATE, status=0, policy={"severity": {"unreleased": "warning"}})
    assert "was a warning" in reasons(work.gate(*USE, status=1))[0]


def test_two_lines_of_one_function_need_an_entry_each(work, play):
    play("fonts 3")
    work.gate(*UPDATE, status=0)
    play("fonts 2")
    assert len(work.gate(*USE, status=0)["fixed"]) == 1
    work.gate(*UPDATE, status=0)
    play("fonts 3")
    result = work.gate(*USE, status=1)
    assert [(f["key"], f["reason"]) for f in result["findings"]] == [
        ("small", "not in the baseline")
    ]


def test_the_file_is_sorted_with_a_line_a_finding_and_keeps_comments(work, play):
    path = work.path / "leaks.json"
    play("textures 1 sound 5 fonts 1", env={"TYPE": 'a"b\\\n\udcff'})
    work.gate(*UPDATE, status=0)
    text = path.read_text()
    entries = [json.loads(line.rstrip(",")) for line in text.splitlines() if "signature" in line]
    assert entries == json.loads(text)["findings"] and len(entries) == 3
    assert [e["signature"] for e in entries] == sorted(e["signature"] for e in entries)
    assert "/" not in text

    commented = text.replace('"}', '", "comment": "déjà vu"}', 1)
    path.write_bytes(commented.replace("\n", "\r\n").encode("utf-16"))
    work.gate(*UPDATE, status=0)
    assert path.read_text() == commented


def test_an_update_loses_nothing(work, play):
    path = work.path / "leaks.json"
    play("sound 1")
    work.gate(*UPDATE, status=0)
    before = path.read_text()
    play("exit 1", status=1)
    work.gate(*UPDATE, status=3)
    assert path.read_text() == before

    repeated = before.replace("[", "[" + before.split("\n")[3] + ",")
    for text in ['{"budgets": []}', "notes", repeated]:
        path.write_text(text)
        assert "valid baseline" in work.track("gate", "run.db", *UPDATE, status=2).stderr
        assert path.read_text() == text


def record_copy(work, source, folder, *flags, padding=0, compiler=None):
    """Builds and records a copy of a program, whose functions lie `padding` lines further apart."""
    place = Workspace(work.path / folder)
    place.path.mkdir(parents=True)
    copy = place.path / (PROGRAMS / source).name
    copy.write_text((PROGRAMS / source).read_text().replace("\n\n", "\n\n" + "\n" * padding))
    place.run(place.build(copy, *flags, *LINK_SHARED, output=place.path.name, compiler=compiler))
    return place


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_signatures_survive_moved_lines_another_folder_and_optimization(work, compiler):
    source = "gate/causes.cpp"
    first = record_copy(work, source, "debug", "-O0", compiler=compiler)
    second = record_copy(work, source, "else/where", "-O2", padding=9, compiler=compiler)
    lines = []
    for place in (first, second):
        findings = sorted(place.findings(), key=lambda finding: finding["signature"])
        lines.append([finding["site"]["line"] for finding in findings])
        assert [finding["signature"] for finding in findings] == [
            "lost:causes.cpp:game::Level::load",
            "unreleased:causes.cpp:(initializer):Font",
            "unreleased:causes.cpp:game::Sprite::show:Texture",
            "unreleased:causes.cpp:game::bind_cloned:Texture",
            "unreleased:causes.cpp:game::bind_once:Texture",
            "unreleased:causes.cpp:operator():Texture",
        ]
    assert all(before < after for before, after in zip(*lines))


def test_a_baseline_survives_a_tail_call_in_either_direction(work):
    places = [record_copy(work, "gate/tail_call.c", level[1:], level) for level in ("-O0", "-O2")]
    shared = ["--baseline", work.path / "leaks.json", "--set", "baseline.count_tolerance=10%"]
    for maker, user in (places, places[::-1]):
        assert len(maker.gate(*shared, "--update-baseline", status=0)["known"]) == 1
        assert len(user.gate(*shared, status=0)["known"]) == 1
