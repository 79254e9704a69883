"""One finding for each cause, with its type and path, and verdicts that need no snapshot."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from harness import Workspace, line_of

ENGINE, SERVER = "causes/engine.cpp", "causes/server.c"
CYCLES = ("--cycle-on", "back_to_menu")
BUILDS = {"gcc": ("g++", "-O2"), "clang": ("clang++", "-O0")}


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """Builds each program when it is first asked for."""
    folder = Workspace(tmp_path_factory.mktemp("causes"))

    def build(name):
        if (folder.path / name).exists():
            return folder.path / name
        if name == "server":
            return folder.build(SERVER, output=name)
        compiler, *flags = BUILDS[name]
        # Small lambdas have no block with libc++, so Clang uses that where it is installed.
        libcxx = ("-stdlib=libc++", "-xc++", "-fsyntax-only", "-")
        if not folder.execute(compiler, *libcxx, status=None, input="#include <any>").returncode:
            flags.append(libcxx[0])
        return folder.build(ENGINE, "-std=c++17", *flags, output=name, compiler=compiler)

    return build


def causes(work, program, mistakes, flags=CYCLES):
    work.run(program, *mistakes.split(), flags=flags)
    return [f for f in work.report()["findings"] if f["severity"] != "note"]


def fields(path):
    return [step["field"] for step in path]


def lines(findings):
    return sorted(finding["site"]["line"] for finding in findings)


def guilty(names, source=ENGINE):
    return sorted(line_of(source, f"guilty: {name}") for name in names.split())


def without_snapshots(work):
    """The same run, as if no snapshot had been affordable."""
    other = Workspace(work.path / "bare")
    other.path.mkdir()
    shutil.copy(work.record, other.record)
    with closing(sqlite3.connect(other.record)) as database, database:
        for table in ("heap_share", "heap_group", "heap_field", "heap_snapshot"):
            database.execute(f"DELETE FROM {table}")
    return other


# The mistake, what it keeps in each cycle, and the end of its path.
HELD = [
    ("lambda", "2 more Entity (12", ["tick.handlers[]", "a"]),
    ("map", "1 more Material (64.", ["batches[]"]),
    ("numbered", "1 more Entity (64.", ["by_number[]"]),
    ("bus", "4 more HealthBar (32.", ["Bus::get()::bus", "topics_[][].handler", "bar"]),
    ("listener", "1 more Entity (64.", ["listeners[]", "hero"]),
    ("selected", "1 more Entity (64.", ["selected[]"]),
    ("observer", "1 more Achievements (2", ["observers[]"]),
    ("queues", "6 more Command (6", ["queues[][]"]),
    ("history", "50 more Command (50.", ["history[]"]),
    ("tree", "15 more Node (", ["trees[]"]),
    ("samples", "KiB more of double", ["samples[]"]),
    ("unpruned", "8 more std::weak_ptr<Texture>", ["cache.textures[]"]),
]


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("mistake, words, path", HELD, ids=[row[0] for row in HELD])
def test_a_filled_holder_is_one_finding_at_its_line(work, programs, build, mistake, words, path):
    (finding,) = causes(work, programs(build), mistake)
    assert lines([finding]) == guilty(mistake)
    assert words in finding["message"] and finding["type"] in words
    assert fields(finding["path"])[-len(path):] == path


@pytest.mark.parametrize("build", [*BUILDS, "server"])
def test_a_correct_program_is_quiet(work, programs, build):
    assert causes(work, programs(build), "") == []


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize(
    "mistakes",
    [
        "lambda second",
        "selected visible",
        "unpruned lambda second selected visible",
        "bus tree observer map",
    ],
)
def test_independent_leaks_stay_apart(work, programs, build, mistakes):
    assert lines(causes(work, programs(build), mistakes)) == guilty(mistakes)


def test_every_owner_of_a_shared_object_is_shown(work, programs):
    findings = causes(work, programs("gcc"), "lambda map")
    assert lines(findings) == guilty("lambda map")
    (shared,) = [finding for finding in findings if finding["type"] == "Material"]
    paths = [shared["path"]] + [other["path"] for other in shared["other_paths"]]
    assert fields(paths[0])[-1] == "batches[]"
    assert ["tick.handlers[]", "a", "target", "material"] in [fields(p)[-4:] for p in paths]
    assert "also held by: " in work.track("report", work.record).stdout


@pytest.mark.parametrize("build", BUILDS)
def test_two_owners_of_the_same_objects_are_one_cause(work, programs, build):
    (finding,) = causes(work, programs(build), "numbered indexed")
    paths = [finding["path"]] + [other["path"] for other in finding["other_paths"]]
    assert {"by_number[]", "visible[]"} <= {fields(path)[-1] for path in paths}
    assert "1 more Entity (64." in finding["message"]


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("mistake", ["journal", "table"])
def test_the_pieces_of_a_hand_written_container_are_one_cause(work, programs, build, mistake):
    assert lines(causes(work, programs(build), mistake)) == guilty(mistake)


def test_one_line_that_keeps_several_types_counts_them_all(work, programs):
    (finding,) = causes(work, programs("gcc"), "mixed")
    assert lines([finding]) == guilty("mixed")
    assert "4 more Achievements and Tutorial" in finding["message"]


@pytest.mark.parametrize("build", BUILDS)
def test_the_line_that_made_a_vector_grow_is_only_a_suspect(work, programs, build):
    (finding,) = causes(work, programs(build), "script")
    assert lines([finding]) == guilty("script")
    assert finding["confidence"] == "ambiguous" and len(finding["suspects"]) == 2


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize(
    "mistake, path, advice",
    [
        ("cycle", ["target", "target"], "Make Entity::target a weak pointer"),
        ("parent", ["children[]", "parent"], "Make Widget::parent a weak pointer"),
        ("self", ["on_click", "dialog"], "capture dialog as a weak pointer"),
    ],
    ids=["cycle", "parent", "self"],
)
def test_a_lost_cycle_lists_its_fields(work, programs, build, mistake, path, advice):
    (finding,) = causes(work, programs(build), mistake)
    assert (finding["kind"], finding["severity"]) == ("ref-cycle", "error")
    assert fields(finding["path"]) == path and advice in finding["advice"]
    assert [related["kind"] for related in finding["related"]] == ["stair-step"]
    if mistake == "self":
        assert lines([finding]) == guilty("self")


def test_a_cycle_and_a_holder_of_the_same_objects_stay_apart(work, programs):
    findings = causes(work, programs("gcc"), "cycle second")
    assert sorted(finding["kind"] for finding in findings) == ["ref-cycle", "stair-step"]


@pytest.mark.parametrize("build, type_", [("gcc", "Node"), ("server", "job")])
def test_other_losses_have_a_type_and_no_path(work, programs, build, type_):
    (finding,) = causes(work, programs(build), "dropped")
    assert (finding["kind"], finding["type"], finding["path"]) == ("lost", type_, [])


def test_lists_and_tables_in_c(work, programs):
    findings = causes(work, programs("server"), "list table jobs")
    assert lines(findings) == guilty("list table pending finished", SERVER)
    assert sorted((fields(f["path"]), f["type"], f["count"]) for f in findings) == [
        (["server", "buckets", "[]", "value"], "session", 90),
        (["server", "finished"], "job", 30),
        (["server", "pending"], "job", 30),
        (["server", "sessions"], "session", 30),
    ]


def test_buffers_that_different_lines_enlarge_stay_apart(work, programs):
    assert lines(causes(work, programs("server"), "logs")) == guilty("access errors", SERVER)


def test_without_marks_a_cause_is_a_warning(work, programs):
    (finding,) = causes(work, programs("gcc"), "bus", flags=())
    assert (finding["severity"], finding["type"]) == ("warning", "HealthBar")
    assert lines([finding]) == guilty("bus")


def test_a_stripped_program_gets_a_hint(work, programs):
    work.execute("strip", "--strip-debug", programs("server"), "-o", "stripped")
    findings = causes(work, "./stripped", "list")
    assert findings and all(f["path"] == [] and f["type"] is None for f in findings)
    assert "owners in stripped, compile it with -g" in work.track("report", work.record).stdout


def test_signatures_are_those_of_a_run_without_snapshots(work, programs):
    findings = causes(work, programs("gcc"), "lambda bus map parent")
    bare = without_snapshots(work)
    settled = {f["signature"] for f in bare.report()["findings"]}
    assert len(settled) > len(findings) == 4
    assert {f["signature"] for f in findings} < settled
    assert {part["signature"] for f in findings for part in f["parts"]} == settled
    for records in ((work.record, bare.record), (bare.record, work.record)):
        diff = json.loads(work.track("diff", *records, "--format", "json").stdout)
        assert diff["new_findings"] == diff["fixed_findings"] == diff["changed_findings"] == []

    for each in (work, bare):
        each.gate("--baseline", "known.json", "--update-baseline", status=0)
    assert (work.path / "known.json").read_text() == (bare.path / "known.json").read_text()


def suppress(**entry):
    return {"suppressions": [{**entry, "reason": "known"}]}


# Files as they were written for 0.1, and the gate's status under them.
@pytest.mark.parametrize(
    "mistake, policies",
    [
        (
            "parent",
            [
                ({"require": ["lost"]}, 1),
                ({"severity": {"ref-cycle": "note"}}, 1),
                ({"severity": {"lost": "note", "stair-step": "note"}}, 0),
                (suppress(kind="lost", function="Level::show_dialog"), 0),
                (suppress(signature="lost:engine.cpp:Level::show_dialog"), 0),
                (suppress(kind="ref-cycle", file="engine.cpp"), 1),
                (suppress(type="Widget"), 1),
            ],
        ),
        (
            "lambda",
            [
                ({"severity": {"stair-step": "warning"}}, 0),
                (suppress(kind="stair-step", file="engine.cpp"), 0),
                (suppress(signature="stair-step:engine.cpp:*"), 0),
                (suppress(kind="stair-step", function="Level::fight"), 1),
                ({"caches": [{"file": "engine.cpp", "max_bytes": "8MiB", "reason": "known"}]}, 0),
                ({"caches": [{"file": "engine.cpp", "max_bytes": "1MiB", "reason": "known"}]}, 1),
            ],
        ),
    ],
    ids=["parent", "lambda"],
)
def test_policies_judge_alike_with_and_without_snapshots(work, programs, mistake, policies):
    causes(work, programs("gcc"), mistake)
    for each in (work, without_snapshots(work)):
        for policy, status in policies:
            verdict = each.gate(policy={"format": 1, **policy}, status=status)
            assert any(f["outcome"] == "fail" for f in verdict["findings"]) == bool(status)


def test_an_old_baseline_and_leak_rule_excuse_a_cycle(work, programs):
    causes(work, programs("gcc"), "parent")
    for each in (work, without_snapshots(work)):
        for count, status in ((30, 0), (10, 1)):
            entry = {"signature": "lost:engine.cpp:Level::show_dialog", "severity": "error",
                     "count": count, "bytes": 20000}
            (each.path / "old.json").write_text(json.dumps({"format": 1, "findings": [entry]}))
            assert each.gate("--baseline", "old.json", status=status)["fixed"] == []
        (each.path / "leaks.supp").write_text("leak:show_dialog\n")
        assert each.gate("--suppressions", "leaks.supp", status=0)["findings"] == []


def test_several_records_give_one_finding(work, programs):
    causes(work, programs("gcc"), "lambda")
    shutil.copy(work.record, work.path / "again.db")
    assert lines(work.gate("again.db", status=1)["findings"]) == guilty("lambda")
