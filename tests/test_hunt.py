"""track hunt names the line that took a count which is changed in line."""

import json
import platform
import re
import subprocess

import pytest

from harness import Workspace, line_of

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="it patches x86-64 code")

BUILDS = [("cc", "-O2"), ("clang", "-O2"), ("cc", "-O0")]


def hunt(work, *command, flags=(), status=1, **options):
    """The errors, and what it said."""
    result = work.track("hunt", "--format", "json", *flags, "--", *command, status=status,
                        **options)
    findings = json.loads(result.stdout)["findings"]
    return [f for f in findings if f["severity"] != "note"], result.stderr


def runs(said):
    return len(re.findall(r"^track: run \d:", said, re.M))


def assert_blames(findings, source, tag=""):
    assert [f["site"]["line"] for f in findings] == [line_of(source, f"GUILTY {tag}".strip())]


@pytest.mark.parametrize("compiler, level", BUILDS)
@pytest.mark.parametrize("source", ["hunt/macros.c", "hunt/atomics.c"])
def test_the_take_is_named(work, source, compiler, level):
    findings, said = hunt(work, work.build(source, level, compiler=compiler), "leak")
    assert_blames(findings, source)
    assert runs(said) == 3
    assert source != "hunt/macros.c" or findings[0]["type"] == "sprite"


@pytest.mark.parametrize("compiler", ["c++", "clang++"])
def test_the_line_that_closes_a_cycle_is_a_main_suspect(work, compiler):
    (finding,), _ = hunt(work, work.build("hunt/shared.cpp", compiler=compiler), "leak")
    lines = [frame["line"] for frame in (finding["suspects"] or [finding["site"]])[:2]]
    assert line_of("hunt/shared.cpp", "GUILTY") in lines and finding["type"] == "Entity"


@pytest.fixture(scope="module", params=["cc", "clang"])
def values(request, tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("values")).build("hunt/values.c",
                                                              compiler=request.param)


@pytest.mark.parametrize("mistake", ["error", "parameter", "pair", "lookup", "bits"])
def test_the_caller_that_drops_a_reference_is_named(work, values, mistake):
    assert_blames(hunt(work, values, mistake)[0], "hunt/values.c", mistake)


def test_a_program_without_a_teardown_is_judged_by_what_it_lost(work, values):
    assert_blames(hunt(work, values, "lookup", "_exit")[0], "hunt/values.c", "lookup")


def test_refs_works_on_functions_that_were_inlined(work, values):
    work.run(values, "lookup", flags=["--refs", "retain:release"])
    assert_blames(work.findings(), "hunt/values.c", "lookup")
    work.track("gate", "--refs", "retain:release", "--", values)


@pytest.mark.parametrize("compiler", ["cc", "clang"])
def test_a_recycled_object_is_blamed_on_its_latest_birth(work, compiler):
    findings, _ = hunt(work, work.build("hunt/recycled.c", compiler=compiler), "leak")
    assert_blames(findings, "hunt/recycled.c")


def test_a_cycle_through_a_lambda_in_a_template_needs_one_run(work):
    findings, said = hunt(work, work.build("hunt/observer.cpp"))
    assert_blames(findings, "hunt/observer.cpp")
    assert runs(said) == 1


@pytest.mark.parametrize("compiler, function, tag", [
    ("cc", "measure", "take"), ("clang", "measure", "take"), ("cc", "wrap", "list")])
def test_an_extension_of_python_is_blamed(work, compiler, function, tag):
    flags = work.execute("pkg-config", "--cflags", "python3").stdout.split()
    work.build("hunt/extension.c", "-shared", "-fPIC", *flags, output="extension.so",
               compiler=compiler)
    script = f"""import extension
for n in range(1, 200):
    try: extension.{function}(bytearray(n))
    except ValueError: pass"""
    findings, _ = hunt(work, "/usr/bin/python3", "-S", "-c", script)
    assert_blames(findings, "hunt/extension.c", tag)


def test_a_long_start_up_leaves_room_for_the_healthy_objects_of_the_work(work, built):
    work.run(built("hunt/start_up.c"))
    assert work.sql("SELECT count(*), max(count) FROM balance") == [(2049, 99)]


def test_what_an_interpreter_keeps_is_no_leak(work):
    counts = {"objects": [{"name": "object", "offset": 0}], "functions": "*",
              "libraries": "python3*"}
    (work.path / "counts.json").write_text(json.dumps({"format": 1, "name": "n", "counts": counts}))
    work.run("/usr/bin/python3", "-S", "-c", "import collections.abc",
             flags=["--probe", "counts.json"])
    assert work.sql("SELECT count(*) > 0 FROM balance") == [(1,)]
    assert [f["message"] for f in work.findings() if f["severity"] != "note"] == []


@pytest.fixture
def macros(built):
    return built("hunt/macros.c", "-O2")


def test_a_program_that_does_not_leak_runs_once(work, macros):
    findings, said = hunt(work, macros, status=0)
    assert not findings and runs(said) == 1 and said.count("ran") == 1


def test_the_report_suggests_a_hunt_for_what_looks_counted(work, macros, built):
    work.run(macros, "leak")
    assert "track hunt" in work.track("report", work.record).stdout
    work.run(built("owners/structs.c", "-O2"))
    assert "track hunt" not in work.track("report", work.record).stdout


def test_what_it_learned_gives_the_same_answer_in_one_run(work, macros):
    _, said = hunt(work, macros, "leak", flags=["--record", work.record])
    assert_blames(work.findings(), "hunt/macros.c")
    (probe,) = re.findall(r"^\{.*\}$", said, re.M)
    (work.path / "counts.json").write_text(probe)
    work.run(macros, "leak", flags=["--probe", "counts.json"])
    assert_blames(work.findings(), "hunt/macros.c")
    work.track("gate", "--probe", "counts.json", "--", macros)


def test_the_first_run_is_judged_if_the_second_does_not_leak(work, macros):
    (work.path / "first-run").touch()
    findings, said = hunt(work, macros, "once")
    assert [f["kind"] for f in findings] == ["lost"]
    assert runs(said) == 2 and "it did not leak" in said


def test_each_run_gets_the_same_input(work, macros):
    assert_blames(hunt(work, macros, "input", input="leak\n")[0], "hunt/macros.c")
    (work.path / "input").write_text("leak\n")
    with (work.path / "input").open() as file:
        assert_blames(hunt(work, macros, "input", stdin=file)[0], "hunt/macros.c")


def test_an_input_that_never_ends_holds_nothing_up(work, macros):
    with subprocess.Popen(["sleep", "600"], stdout=subprocess.PIPE) as idle:
        try:
            assert_blames(hunt(work, macros, "leak", stdin=idle.stdout)[0], "hunt/macros.c")
        finally:
            idle.kill()


@pytest.mark.parametrize("library, command", [
    ("python3*", ["/usr/bin/python3", "-c", "import json, re; print(json.dumps(dir(re)))"]),
    ("libsqlite3.so*", ["sqlite3", ":memory:", "WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n "
                        "LIMIT 2000) SELECT sum(i), group_concat(i % 7) FROM n"]),
])
def test_a_program_with_every_update_patched_behaves_the_same(work, library, command):
    survey = {"format": 1, "name": "all", "counts": {"functions": "*", "libraries": library}}
    (work.path / "all.json").write_text(json.dumps(survey))
    assert work.run(*command, flags=["--probe", "all.json"]).stdout == work.execute(*command).stdout
    assert work.sql("SELECT count(*) > 20 FROM changed_word") == [(1,)]
