"""What a run did not look for is neither fixed nor dropped from a baseline."""

import json

import pytest

USE = ["--baseline", "leaks.json"]
UPDATE = [*USE, "--update-baseline"]


@pytest.fixture
def record(work, scripted_game):
    return lambda script, *flags, **more: work.run(
        scripted_game, *script.split(), flags=flags, **more
    )


def entries(work):
    return json.loads((work.path / "leaks.json").read_text())["findings"]


def assert_kept(work, *options):
    before = entries(work)
    assert before
    for mode in (USE, UPDATE):
        result = work.gate(*mode, *options, status=0)
        assert result["fixed"] == []
        assert [text.split(" (")[0] for text in result["unchecked"]] == [
            entry["signature"] for entry in before
        ]
    assert entries(work) == before


def assert_dropped(work, *options):
    result = work.gate(*USE, *options, status=0)
    assert (result["fixed"], result["unchecked"]) == ([e["signature"] for e in entries(work)], [])
    work.gate(*UPDATE, *options, status=0)
    assert entries(work) == []


@pytest.mark.parametrize(
    "faulty, blind, flags, mended",
    [
        ("lose 100", "lose 100", "--scan off", "hold 100"),
        ("lose 100", "lose 100", "--sample-heap 1MiB", "hold 100"),
        ("lose 100", "hold 100", "--caller-only", "hold 100"),
        ("cache 30", "hold 1", "", "idle 30"),
        ("cache 30", "idle 3", "", "idle 30"),
        ("sound 1", "sound 1", "--no-teardown", "meshes 1"),
        ("sound 1", "sound 1 leave 0", "", "meshes 1"),
        ("sound 1", "meshes 1", "--sample-objects 50%", "meshes 1"),
        ("sound 1", "hold 1", "", "meshes 1"),
        ("reload 10", "meshes 1", "", "reload 1"),
        ("frames 20 churn 1000 frames 20", "churn 1000 frames 2", "", "frames 40"),
    ],
)
def test_an_entry_stays_until_a_run_has_looked(work, record, faulty, blind, flags, mended):
    record(faulty)
    work.gate(*UPDATE, status=0)
    record(blind, *flags.split())
    assert_kept(work)
    record(mended)
    assert_dropped(work)


def test_a_failed_run_fixes_nothing(work, record):
    record("lose 100")
    work.gate(*UPDATE, status=0)
    record("exit 1", status=1)
    assert work.gate(*USE, status=3)["fixed"] == []


def test_a_probe_must_be_given_again(work, record):
    record("descriptors 1", "--probe", "fd")
    work.gate(*UPDATE, status=0)
    assert entries(work)[0]["conditions"] == ["fd"]
    record("descriptors 1 meshes 1")
    assert_kept(work)
    record("descriptors 0", "--probe", "fd")
    assert_dropped(work)


def test_what_was_found_under_a_limit_can_be_fixed_under_it(work, record):
    record("sound 1", "--caller-only")
    work.gate(*UPDATE, status=0)
    record("meshes 1", "--caller-only")
    assert_dropped(work)


def test_other_kinds_are_updated_and_a_partial_view_only_raises(work, record):
    record("lose 100 sound 1 cache 30")
    work.gate(*UPDATE, status=0)
    lost, stairs, _ = entries(work)
    record("textures 1 cache 6", "--scan", "off")
    assert len(work.gate(*UPDATE, status=0)["known"]) == 2
    assert entries(work)[:2] == [lost, stairs]
    assert [entry["signature"].split(":")[-1] for entry in entries(work)[2:]] == ["Texture"]
    record("textures 5", "--sample-objects", "99.9%")
    work.gate(*UPDATE, status=0)
    assert entries(work)[-1]["count"] == 5


def test_of_several_records_those_that_ran_the_code_must_have_looked(work, record, play):
    record("cache 30")
    work.gate(*UPDATE, status=0)
    play("idle 30", output="looked.db")
    record("cache 1")
    assert_kept(work, "looked.db")
    record("hold 1")
    assert_dropped(work, "looked.db")
