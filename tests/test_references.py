"""The findings on references and objects: their kinds, lines, counts and what is no finding."""

import sqlite3
from contextlib import closing

import pytest

from harness import LINK_SHARED, Workspace, functions, line_of

SOURCE = "references/scenarios.c"


@pytest.fixture
def judge(work, reference_scenarios):
    """Records a scenario, and gives its errors."""

    def errors(*arguments, flags=(), status=0):
        work.run(reference_scenarios, *arguments, flags=flags, status=status)
        return work.findings()

    return errors


def brief(finding):
    return finding["kind"], finding["site"]["line"], finding["count"], finding["unit"]


def line(marker):
    return line_of(SOURCE, f"/* {marker} */")


@pytest.mark.parametrize("optimization", ["-O0", "-O2"])
def test_the_example_names_the_binding_line(work, optimization):
    source = "../../examples/refcount.c"
    program = work.build(source, optimization, *LINK_SHARED)
    work.run(program)
    (finding,) = work.report()["findings"]
    assert brief(finding) == ("dead-owner", line_of(source, "names this line"), 119, "references")
    assert (finding["confidence"], finding["bytes"]) == ("exact", 4 << 20)
    assert finding["release_site"]["function"] == "entity_destroy"
    assert finding["usual_release_site"]["function"] == "entity_unbind"
    work.run(program, "fixed")
    assert work.report()["findings"] == []


@pytest.mark.parametrize("holders, confidence", [("", "exact"), ("anonymous", "inferred")])
def test_what_a_leak_pins_is_folded_into_it(judge, holders, confidence):
    (finding,) = judge("pins", holders)
    assert brief(finding) == ("unreleased", line("kept by a global"), 1, "references")
    assert (finding["bytes"], finding["confidence"]) == (3010, confidence)
    assert "global or singleton" in finding["advice"]


def test_an_owner_that_was_never_destroyed(judge):
    (finding,) = judge("forgotten_owner")
    assert brief(finding) == ("unreleased", line("forgotten owner"), 1, "objects")
    assert finding["bytes"] == 3011
    assert "owner that was never destroyed" in finding["advice"]


def test_what_is_held_is_not_presumed_to_own_its_holder(judge):
    (finding,) = judge("unnamed_holder")
    assert brief(finding) == ("unreleased", line("unnamed holder"), 3, "references")


def test_fields_of_freed_heap_and_pool_blocks_are_dead_owners(judge):
    heap, pool = sorted(judge("freed_fields"), key=brief)
    assert brief(heap) == ("dead-owner", line("heap field"), 1, "references")
    assert heap["release_site"]["line"] == line("heap field freed")
    assert brief(pool) == ("dead-owner", line("pool field"), 1, "references")


def test_a_cycle_is_blamed_on_its_latest_take(judge):
    (finding,) = judge("cycle")
    assert brief(finding) == ("ref-cycle", line("closes the cycle"), 2, "objects")
    assert finding["bytes"] == 1002


def test_holders_may_move(judge):
    assert judge("moved_holders") == []
    (finding,) = judge("moved_holders", "leak")
    assert brief(finding) == ("unreleased", line("among moved holders"), 1, "references")


def test_what_is_kept_on_purpose_is_no_error(judge):
    assert judge("kept") == []


def test_without_teardown_only_what_piles_up_is_unreleased(judge, work):
    assert len(judge("piles")) == 2
    assert "--no-teardown" in work.track("report", work.record).stdout
    (finding,) = work.findings("--no-teardown")
    assert brief(finding) == ("unreleased", line("piles up"), 40, "references")


@pytest.mark.parametrize("ending, status", [("_exit", 0), ("exec", 0), ("signal", 137)])
def test_what_is_alive_at_a_sudden_end_is_not_unreleased(judge, work, ending, status):
    judge("cut_short", ending, status=status)
    assert work.report()["findings"] == []


def test_a_holders_pile_at_a_sudden_end_is_a_warning(judge, work):
    assert judge("cut_short", "hoard") == []
    (finding,) = work.findings(severity="warning")
    assert brief(finding) == ("unreleased", line("hoarded"), 20, "references")


def test_a_child_answers_only_for_its_own_takes(judge):
    assert judge("forks") == []
    (finding,) = judge("forks", "leak")
    assert brief(finding) == ("unreleased", line("in the child"), 1, "references")


def test_wrong_calls(judge):
    extra, *stale = sorted(judge("stale"), key=brief)
    assert brief(extra) == ("over-release", line("extra release"), 2, "calls")
    assert extra["release_site"]["line"] == line("first release")
    assert [brief(finding) for finding in stale] == [
        ("stale-use", line("too early"), 1, "calls"),
        ("stale-use", line("too late"), 1, "calls"),
    ]


def test_wrong_calls_after_many_other_objects_have_ended(judge):
    assert sorted(brief(finding)[:2] for finding in judge("long_after")) == [
        ("over-release", line("released long after")),
        ("over-release", line("destroyed long after")),
        ("stale-use", line("used long after")),
    ]


def test_a_stale_take_explains_the_second_destruction(judge):
    (finding,) = judge("revived")
    assert brief(finding) == ("stale-use", line("revives"), 1, "calls")


def test_stale_takes_that_pile_up_are_one_finding(judge):
    (finding,) = judge("stale_each_cycle")
    assert brief(finding) == ("stale-use", line("stale each cycle"), 40, "calls")


def test_an_extra_release_without_a_holder_is_inferred(judge):
    (finding,) = judge("borrowed")
    assert brief(finding) == ("over-release", line("only borrowed"), 6, "calls")
    assert finding["confidence"] == "inferred"


@pytest.mark.parametrize("culprit, others, site, earlier", [
    ("stranger", "holders", "extra", None),
    ("nobody", "holders", "extra", None),
    ("nobody", "anonymous", "extra", None),
    ("sprite", "holders", "rightful", "extra"),
])
def test_an_extra_release_explains_the_stale_takes_after_it(work, culprit, others, site, earlier):
    source = "references/early_end.c"
    work.run(work.build(source, *LINK_SHARED), culprit, others)
    (finding,) = work.findings()
    assert brief(finding) == ("over-release", line_of(source, f"/* {site} */"), 6, "calls")
    assert not earlier or finding["release_site"]["line"] == line_of(source, f"/* {earlier} */")
    (stale,) = finding["related"]
    assert (stale["kind"], stale["count"]) == ("stale-use", 300)


@pytest.mark.parametrize("mistake", ["twice", "stranger", "slot"])
def test_a_holder_that_moved_into_a_used_slot_is_not_blamed(work, mistake):
    source = "references/swap_remove.c"
    work.run(work.build(source, *LINK_SHARED), mistake)
    (finding,) = work.findings()
    assert brief(finding) == ("over-release", line_of(source, f"/* {mistake} */"), 6, "calls")


def test_stale_takes_with_thousands_of_stacks_are_attached_in_time(work):
    source = "references/many_paths.c"
    work.run(work.build(source, "-O0", *LINK_SHARED))
    (finding,) = work.findings()
    assert brief(finding) == ("over-release", line_of(source, "/* twice */"), 1 << 14, "calls")
    assert [stale["count"] for stale in finding["related"]] == [1 << 14]


def test_an_extra_release_is_not_blamed_on_the_holders_that_it_robbed(judge):
    (finding,) = judge("borrowed_from_holders")
    assert brief(finding) == ("over-release", line("had no reference"), 1, "calls")


def test_a_cache_and_its_release_function_are_helpers(judge):
    (finding,) = judge("preloaded")
    assert brief(finding) == ("unreleased", line("preload"), 6, "references")
    assert finding["release_site"]["line"] == line("end of preload")
    assert functions(finding["stack"])[:2] == ["sound_load", "preloaded"]  # though GCC splits it


def test_two_leaks_without_holders_are_told_apart(judge):
    sure, doubtful = judge("two_leaks")
    assert brief(sure) == ("unreleased", line("early return"), 8, "references")
    assert (sure["confidence"], sure["suspects"]) == ("inferred", [])
    assert brief(doubtful) == ("unreleased", line("shown"), 4, "references")
    assert doubtful["confidence"] == "ambiguous"
    assert [frame["line"] for frame in doubtful["suspects"]] == [line("shown"), line("made")]
    assert doubtful["release_site"]["function"] == "hud_hide"


def test_an_absurd_count_of_healthy_objects_overflows_no_sum(work, judge):
    expected = [brief(finding) for finding in judge("two_leaks")]
    with closing(sqlite3.connect(work.record, isolation_level=None)) as database:
        assert database.execute("UPDATE balance SET count = ?", [2**63 - 1]).rowcount
    assert [brief(finding) for finding in work.findings()] == expected


def test_names_alone_make_no_suspect_certain(work):
    source = "references/twin_takes.c"
    work.run(work.build(source, "-O0", *LINK_SHARED))
    (finding,) = work.findings()
    assert finding["confidence"] == "ambiguous"
    lines = [line_of(source, f"/* {marker} */") for marker in ("made", "shown")]
    assert [frame["line"] for frame in finding["suspects"]] == lines


def test_a_guessed_pairing_is_not_called_exact(judge):
    (finding,) = judge("half_named")
    assert (finding["site"]["line"], finding["count"]) == (line("half named"), 4)
    assert finding["confidence"] == "inferred"


def test_misused_annotations_are_notes(judge, work):
    assert judge("misannotated") == []
    mistakes = {finding["problem"] for finding in work.findings(severity="note")}
    assert mistakes == {
        "null-object", "unknown-object", "created-twice", "unbalanced-scope", "long-text",
        "invalid-text",
    }


@pytest.mark.parametrize("compiler, optimization", [("g++", "-O2"), ("clang++", "-O0")])
def test_the_site_is_above_pointers_containers_and_helpers(tmp_path, compiler, optimization):
    work, source = Workspace(tmp_path), "references/pointers.cpp"
    program = work.build(source, optimization, *LINK_SHARED, compiler=compiler)
    for arguments, confidence in (((), "exact"), (("anonymous",), "inferred")):
        work.run(program, *arguments)
        (finding,) = work.findings()
        assert brief(finding) == ("unreleased", line_of(source, "guilty"), 2, "references")
        assert finding["confidence"] == confidence


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_functions_that_left_by_a_tail_call_are_put_back(work, compiler):
    source = "references/tail_calls.c"
    work.run(work.build(source, *LINK_SHARED, compiler=compiler))
    (finding,) = work.findings()
    assert functions(finding["stack"])[:4] == ["texture_retain", "widget_show", "menu_open", "main"]
    assert finding["site"]["line"] == line_of(source, "guilty")
    if compiler == "gcc":  # Clang does not describe its calls to malloc
        assert work.live("make_buffer") == (1, 64)


@pytest.fixture(scope="module")
def members(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("members"))
    return work.build("references/members.cpp", "-O0", *LINK_SHARED)


@pytest.mark.parametrize("case, kind, count, size", [
    ("pins", "unreleased", 1, 300),
    ("anonymous", "unreleased", 1, 200),
    ("in_template", "unreleased", 1, 100),
    ("uncounted", "unreleased", 1, 400),
    ("revived", "stale-use", 2, 0),
    ("cycle", "ref-cycle", 2, 200),
    ("evicted_cycle", "ref-cycle", 2, 200),
    ("back_pointer", "unreleased", 1, 100),
    ("kept_parent", "unreleased", 1, 100),
    ("bound_to_data", "unreleased", 1, 200),
    ("global_handle", "over-release", 1, 0),
])
def test_what_members_hold_belongs_to_their_object(work, members, case, kind, count, size):
    work.run(members, case)
    (finding,) = work.report()["findings"]
    assert (finding["kind"], finding["count"], finding["bytes"]) == (kind, count, size)
    assert finding["site"]["line"] == line_of("references/members.cpp", f"/* {case} */")


@pytest.mark.parametrize("case, size", [("pins", 300), ("anonymous", 200)])
def test_without_a_scan_constructors_tell_who_holds_what(work, members, case, size):
    work.run(members, case, flags=["--scan", "off"])
    (finding,) = work.report()["findings"]
    assert (finding["kind"], finding["count"], finding["bytes"]) == ("unreleased", 1, size)


def test_what_a_kept_object_has_in_a_container_is_kept(work, members):
    work.run(members, "kept")
    assert work.report()["findings"] == []


@pytest.mark.parametrize("case, severity", [("many", "error"), ("many_and_kept", "warning")])
def test_a_sampled_leak_is_an_error_unless_something_is_kept(work, members, case, severity):
    work.run(members, case, flags=["--sample-objects", "10%"])
    (finding,) = work.report()["findings"]
    assert (finding["kind"], finding["severity"]) == ("unreleased", severity)


HIERARCHY = "references/hierarchy.c"


@pytest.fixture(scope="module")
def hierarchy(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("hierarchy")).build(HIERARCHY, *LINK_SHARED)


@pytest.mark.parametrize("leaves", ["Node", "Leaf"])
@pytest.mark.parametrize("mistakes", [
    "", "listener", "animation", "cycle", "destructor", "listener animation", "listener destructor",
])
def test_the_children_of_a_leaked_node_are_pinned_and_not_blamed(work, hierarchy, mistakes, leaves):
    work.run(hierarchy, mistakes, leaves)
    findings = work.report()["findings"]
    assert sorted(finding["site"]["line"] for finding in findings) == sorted(
        line_of(HIERARCHY, f"/* {mistake} */") for mistake in mistakes.split())
    if mistakes == "listener":
        assert findings[0]["bytes"] > 3 * findings[0]["count"]


@pytest.mark.parametrize("flags", [(), ("--scan", "off")])
def test_keeping_a_block_is_no_misuse(work, built, flags):
    source = "references/keeps.c"
    work.run(built(source), flags=flags)
    assert work.report()["findings"] == []
    work.run(built(source), "misuse", flags=flags)
    notes = [f for f in work.report()["findings"] if "call was ignored" in f["message"]]
    assert sorted(f["site"]["line"] for f in notes) == [
        line_of(source, f"/* {what} */") for what in ("a variable", "an id", "a freed block")
    ]
