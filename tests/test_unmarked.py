"""Growth and frames in programs that mark nothing."""

import pytest

from harness import HEADERS, LINK_SHARED, TRACK, Workspace, line_of

SOURCE = "stairs/unmarked.c"
LINKED = ("-DLINKED", "./libEGL.so.1")
PLAIN = ("-DTRACK_DISABLE", *HEADERS)


@pytest.fixture(scope="module")
def unmarked(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("unmarked")).build(SOURCE)


def alarms(work):
    return [finding for finding in work.report()["findings"] if finding["severity"] != "note"]


@pytest.mark.parametrize("scenario", ["busy_start", "long_start", "no_frees", "few_levels"])
def test_growth_is_a_warning_and_a_warm_up_is_none(work, unmarked, scenario):
    work.run(unmarked, scenario, "leak")
    (finding,) = alarms(work)
    assert (finding["kind"], finding["severity"]) == ("stair-step", "warning")
    assert finding["site"]["line"] == line_of(SOURCE, "/* remember */")
    work.run(unmarked, scenario, "clean")
    assert alarms(work) == []


def test_finds_the_cycles(work, unmarked):
    work.run(unmarked, "few_levels", "leak")
    growth = alarms(work)[0]["growth"]
    assert (growth["clock"], growth["marked"], growth["cycles"]) == ("cycles", False, 6)
    assert (growth["count_per_cycle"], growth["bytes_per_cycle"]) == (1, 1000)
    assert growth["cycle_begins"]["line"] == line_of(SOURCE, "/* map */")


def test_says_if_growth_was_not_judged(work, unmarked):
    work.run(unmarked, "nothing", "clean")
    assert "--cycle-on" in " ".join(work.report()["run"]["notes"])
    work.run(unmarked, "few_levels", "clean")
    assert work.report()["run"]["notes"] == []


def test_without_findings_the_report_shows_the_peak(work, unmarked):
    work.run(unmarked, "few_levels", "clean")
    largest = work.report()["heap_peak"]["sites"][0]
    assert (largest["site"]["line"], largest["bytes"]) == (line_of(SOURCE, "/* map */"), 50000)


def record_swaps(work, way, *build_flags, flags=()):
    library = ("-DLIBRARY", "-shared", "-fPIC", *HEADERS)
    work.build("stairs/swaps.c", *library, output="libEGL.so.1")
    work.run(work.build("stairs/swaps.c", *build_flags), way, flags=flags)
    frames = work.json("frames")
    (process,) = frames["processes"]
    return process["frames"], process["frames_from"], frames["findings"][0]["severity"]


@pytest.mark.parametrize(
    "way, flags", [("linked", LINKED), ("nested", LINKED), ("opened", ()), ("looked-up", ())]
)
def test_each_swap_ends_a_frame(work, way, flags):
    assert record_swaps(work, way, *PLAIN, *flags) == (20, "swaps", "note")


def test_frames_of_the_program_replace_swaps(work):
    assert record_swaps(work, "linked", *LINKED, *LINK_SHARED) == (20, "marks", "warning")
    hooked = record_swaps(work, "opened", *PLAIN, flags=["--frame-on", "eglSwapBuffers"])
    assert hooked == (20, "marks", "warning")


def test_a_leaked_texture_is_the_one_finding(work):
    sdl = work.execute("pkg-config", "--cflags", "--libs", "sdl2").stdout.split()
    program = work.build("stairs/levels.c", *sdl)
    record = ["xvfb-run", "--auto-servernum", TRACK, "run", "-o", work.record, "--", program]
    environment = {"SDL_VIDEODRIVER": "x11", "LIBGL_ALWAYS_SOFTWARE": "1"}

    def beyond_the_drivers_queue():
        """On a busy machine, the driver's threads lag behind by a few small blocks."""
        return [f for f in alarms(work) if f["severity"] == "error" or f["bytes"] > 4096]

    work.execute(*record, "leak", env=environment)
    (finding,) = beyond_the_drivers_queue()
    assert finding["site"]["line"] == line_of("stairs/levels.c", "/* background */")
    assert finding["bytes"] >= 11 << 20 and finding["growth"]["cycles"] == 12
    work.execute(*record, env=environment)
    assert beyond_the_drivers_queue() == []
