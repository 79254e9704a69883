"""However the library is linked and the program started, a process has one recorder."""

import pytest

from harness import LINK_SHARED, LINK_STATIC, line_of

SCENES = "library/scenes.c"
LEAK = [(line_of(SCENES, "leaked copy"), 3)]
OUTPUT = {"TRACK_OUTPUT": "run.db"}


def leaks(work):
    return [(finding["site"]["line"], finding["count"]) for finding in work.findings()]


def assert_all_seen(work):
    assert work.report()["run"]["complete"]
    assert leaks(work) == LEAK
    assert work.live("use_hooks") == (3, 700)
    assert any(site["live_bytes"] == 12345 for site in work.sites())
    assert not any(frame["function"].startswith(("track_", "trk_"))
                   for frame in work.findings()[0]["stack"] if frame["function"])


@pytest.mark.parametrize("link", [LINK_SHARED, LINK_STATIC], ids=["shared", "static"])
def test_a_program_records_under_track_run_or_track_output_and_not_otherwise(work, link):
    program = work.build(SCENES, *link)
    assert work.execute(program, "look-around").stdout == "unrecorded\n"
    assert list(work.path.iterdir()) == [program]

    work.execute(program, "leak-many", env=OUTPUT)  # its collector is still busy at the next start
    assert work.execute(program, "look-around", env=OUTPUT).stdout == "recorded\n"
    assert_all_seen(work)

    assert work.run(program, "look-around").stdout == "recorded\n"
    assert_all_seen(work)


def test_track_output_records_under_gdb_and_breakpoints_hold(work):
    program = work.build(SCENES, *LINK_SHARED)
    script = ["set environment TRACK_OUTPUT run.db", "break use_hooks", "run", "continue"]
    commands = [word for line in script for word in ("-ex", line)]
    said = work.execute("gdb", "-nx", "-batch", *commands, "--args", program, "look-around").stdout
    assert "Breakpoint 1, " in said and "exited normally" in said
    assert leaks(work) == LEAK
    assert work.live("use_hooks") == (3, 700)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_with_a_sanitizer_annotations_and_hooks_are_recorded_and_the_heap_is_a_gap(work, compiler):
    program = work.build(SCENES, "-O0", "-fsanitize=address", *LINK_SHARED, compiler=compiler)
    env = {"ASAN_OPTIONS": "detect_leaks=0"}
    for record in (work.run, lambda *command, env: work.execute(*command, env=env | OUTPUT)):
        assert record(program, "look-around", env=env).stdout == "recorded\n"
        assert leaks(work) == LEAK
        assert work.live("use_hooks") == (3, 700)
        assert "sanitizer" in work.report()["run"]["gaps"][0]
    assert "leak" not in work.execute(program, "hot-reload", status=None).stderr


@pytest.mark.parametrize("link", [LINK_SHARED, LINK_STATIC], ids=["shared", "static"])
def test_two_plugins_share_a_recorder(work, link):
    plugins = [work.build("library/plugin.c", "-shared", "-fPIC", *link, output=name)
               for name in ("a.so", "b.so")]
    host = work.build("library/host.c")

    def assert_both_seen(complete):
        assert work.report()["run"]["complete"] == complete
        found = leaks(work)
        assert {line for line, _ in found} == {line_of("library/plugin.c", "leaked by a plugin")}
        assert sum(count for _, count in found) == 2
        assert [s["live_bytes"] for s in work.sites("plugin_take")].count(700) == 2

    work.execute(host, *plugins, env=OUTPUT)
    assert_both_seen(complete=False)
    work.run(host, *plugins)
    assert_both_seen(complete=True)


@pytest.mark.parametrize(
    "flags, env, cause",
    [
        (["-static"], OUTPUT, "statically linked"),
        ([], {"TRACK_OUTPUT": "missing/run.db"}, "missing/run.db"),
        ([], {**OUTPUT, "TRACK_COMMAND": "./missing"}, "./missing"),
    ],
)
def test_a_program_that_cannot_be_recorded_says_why_and_runs(work, flags, env, cause):
    result = work.execute(work.build(SCENES, "-O0", *flags, *LINK_STATIC), "look-around", env=env)
    assert result.stdout == "unrecorded\n"
    assert cause in result.stderr
