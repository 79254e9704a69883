"""What libraries and the system's programs lose for themselves is a note. The rest is not."""

import glob
import json
import platform

import pytest

from harness import PROGRAMS, TRACK, Workspace, line_of

SHARED = ["-shared", "-fPIC"]
STRIPPED = [*SHARED, "-s"]
QUIET_DESKTOP = {
    "DBUS_SESSION_BUS_ADDRESS": "disabled:",
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "MESA_SHADER_CACHE_DISABLE": "true",
    "SDL_VIDEODRIVER": "x11",
    "VK_ICD_FILENAMES": ":".join(glob.glob("/usr/share/vulkan/icd.d/lvp_icd*.json")),
}

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86-64 code")


def gate(work, *command, options=(), env=None, launcher=()):
    """The findings that count, and the notes."""
    words = [TRACK, "gate", "--format", "json", "-o", "verdict.json", *options, "--", *command]
    result = work.execute(*launcher, *words, env={**QUIET_DESKTOP, **(env or {})}, status=None)
    findings = json.loads((work.path / "verdict.json").read_text())["findings"]
    serious = [f for f in findings if f["severity"] != "note"]
    assert result.returncode == (1 if serious else 0), (result.stderr, serious)
    return serious, [f for f in findings if f["severity"] == "note"]


def libraries(notes):
    return {note["library"] for note in notes if note["kind"] == "lost"}


def build_on(work, source, *packages):
    flags = work.execute("pkg-config", "--cflags", "--libs", *packages).stdout.split()
    return work.build(f"libraries/{source}", *flags)


@pytest.fixture(scope="module")
def vendor(tmp_path_factory):
    """Has a library and its driver in a package manager's prefix, and clients outside it."""
    work = Workspace(tmp_path_factory.mktemp("vendor"))
    lib = work.path / "conda" / "lib"
    lib.mkdir(parents=True)
    work.build("libraries/vendor.c", *STRIPPED, output=lib / "libvendor.so")
    work.build("libraries/driver.c", *STRIPPED, output=lib / "driver.so")
    work.execute("cp", lib / "driver.so", lib / "codec.so")
    work.build("libraries/driver.c", *STRIPPED, output="plugin.so")
    for level in ("-O0", "-O2"):
        link = [f"-L{lib}", "-lvendor", f"-Wl,-rpath,{lib}"]
        work.build("libraries/client.c", level, *link, output=f"client{level}")
    return work.path


def client(vendor, what, times=1, level="-O2", driver="conda/lib/driver.so"):
    return vendor / f"client{level}", what, times, vendor / driver


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("what", ["init", "tick", "draw", "rebuild", "thread", "table"])
def test_a_loss_of_one_call_is_a_note_that_names_the_library(work, vendor, what, level):
    serious, notes = gate(work, *client(vendor, what, level=level))
    assert (serious, libraries(notes)) == ([], {"libvendor.so"})
    assert notes[0]["message"].startswith("libvendor.so lost")


@pytest.mark.parametrize("what", ["driver", "window"])
def test_a_loss_of_a_driver_is_a_note(work, vendor, what):
    serious, notes = gate(work, *client(vendor, what))
    assert (serious, libraries(notes)) == ([], {"driver.so"})


@pytest.mark.parametrize("what", ["window", "rebuild"])
def test_a_large_program_is_judged_like_a_small_one(work, vendor, what):
    serious, notes = gate(work, *client(vendor, what), env={"CLIENT_IS_LARGE": "1"})
    assert (serious, len(notes)) == ([], 1)


def test_a_loss_of_a_constructor_is_a_note(work, vendor):
    env = {"VENDOR_LOSES_AT_START": "1", "DRIVER_LOSES_AT_START": "1"}
    serious, notes = gate(work, *client(vendor, "driver"), env=env)
    assert (serious, libraries(notes)) == ([], {"libvendor.so", "driver.so"})
    assert sum(note["count"] for note in notes) == 20 + 1 + 1


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("what", ["session", "stream", "discarded", "name", "callback"])
def test_what_was_handed_out_is_an_error(work, vendor, what, level):
    (finding,), notes = gate(work, *client(vendor, what, level=level))
    assert (finding["kind"], finding["count"], notes) == ("lost", 1, [])


@pytest.mark.parametrize("what", ["image", "sound"])
def test_a_cache_that_was_freed_is_not_taken_for_what_was_handed_out(work, vendor, what):
    env = {"CLIENT_CODEC": str(vendor / "conda/lib/codec.so")}
    (finding,), notes = gate(work, *client(vendor, what), env=env)
    assert (finding["site"]["function"], notes) == ("call", [])


def test_a_drivers_loss_hides_no_leak_of_the_same_call(work, vendor):
    (finding,), _ = gate(work, *client(vendor, "open-window"))
    assert finding["bytes"] >= 72


@pytest.mark.parametrize("what", ["tick", "draw", "rebuild", "thread", "driver", "window"])
def test_what_repeats_with_the_calls_is_an_error(work, vendor, what):
    (finding,), _ = gate(work, *client(vendor, what, times=20))
    assert finding["kind"] == "lost" and "again and again" in finding["advice"]


def test_the_users_own_plugin_is_the_users(work, vendor):
    (finding,), _ = gate(work, *client(vendor, "driver", driver="plugin.so"))
    assert (finding["bytes"], finding["library"]) == (88 + 104, None)


def test_an_installed_library_with_lines_is_the_users(work, vendor):
    (work.path / "conda" / "lib").mkdir(parents=True)
    own = work.build("libraries/vendor.c", *SHARED, output="conda/lib/libvendor.so")
    (finding,), _ = gate(work, *client(vendor, "tick"), env={"LD_LIBRARY_PATH": str(own.parent)})
    assert finding["site"]["line"] == line_of("libraries/vendor.c", "malloc(24)")


@pytest.mark.parametrize("internal", [{"functions": "vendor_name"}, {"libraries": "libvendor.so"}])
def test_a_probe_file_can_call_a_loss_internal_unless_it_repeats(work, vendor, internal):
    probe = {"format": 1, "name": "vendor", "internal": internal, "frame_on": "vendor_name"}
    (work.path / "probe.json").write_text(json.dumps(probe))
    options = ["--probe", "probe.json"]
    serious, notes = gate(work, *client(vendor, "name"), options=options)
    assert (serious, libraries(notes)) == ([], {"libvendor.so"})
    assert gate(work, *client(vendor, "name", times=20), options=options)[0]


def test_what_real_libraries_hand_out_is_an_error(work):
    program = build_on(work, "handed.c", "cairo", "fontconfig", "gio-2.0", "sqlite3")
    lines = (PROGRAMS / "libraries/handed.c").read_text().splitlines()
    guilty = [number for number, line in enumerate(lines, 1) if "/* leak */" in line]
    serious, _ = gate(work, program)
    found = [[f["line"] for f in s["stack"] if f["function"] == "leak"][0] for s in serious]
    assert sorted(found) == guilty


def test_an_asynchronous_result_is_the_programs(work):
    program = build_on(work, "gio_results.c", "gio-2.0")
    assert gate(work, program)[0] == []
    (finding,), _ = gate(work, program, "drop")
    assert (finding["kind"], finding["library"]) == ("lost", None)


def test_fontconfig_is_named(work):
    serious, notes = gate(work, build_on(work, "cairo_text.c", "cairo"))
    assert (serious, libraries(notes)) == ([], {"libfontconfig.so.1"})


@pytest.mark.parametrize("probe", [[], ["--probe", "gl"]])
def test_egl_passes_until_it_leaks(work, probe):
    program = build_on(work, "egl.c", "egl", "glesv2")
    assert gate(work, program, options=probe)[0] == []
    serious, _ = gate(work, program, "leak", options=[*probe, "--cycle-on", "level"])
    assert [finding["kind"] for finding in serious] == ["unreleased" if probe else "stair-step"] * 2


@pytest.mark.parametrize("probe", [[], ["--probe", "vulkan"]])
def test_vulkan_passes_until_it_leaks(work, probe):
    program = build_on(work, "vulkan.c", "vulkan")
    assert gate(work, program, options=probe)[0] == []
    (finding,), _ = gate(work, program, "leak", options=probe)
    assert finding["site"]["line"] == line_of("libraries/vulkan.c", "/* leak */")


def test_sdl_passes_until_it_leaks(work):
    program, launcher = build_on(work, "sdl.c", "sdl2"), ["xvfb-run", "--auto-servernum"]
    assert gate(work, program, launcher=launcher)[0] == []
    for what in ("block", "surface"):
        (finding,), _ = gate(work, program, what, launcher=launcher)
        assert finding["site"]["line"] == line_of("libraries/sdl.c", f"leak: {what}")


def test_the_systems_programs_are_notes_beside_the_users(work, vendor):
    script = 'date; "$@" | sort | tail -n 1'
    serious, notes = gate(work, "sh", "-c", script, "sh", *client(vendor, "nothing"))
    assert serious == [] and any("/date, a program of the system" in n["advice"] for n in notes)
    (finding,), _ = gate(work, "sh", "-c", script, "sh", *client(vendor, "callback"))
    assert finding["site"]["function"] == "lose_in_callback"


def test_a_build_before_the_tests_gives_one_note_for_each_of_its_programs(work):
    (work.path / "check.c").write_text("int main(void) { return 0; }\n")
    (work.path / "Makefile").write_text("all:\n\tcc -g check.c -o check\n\t./check | sort\n")
    serious, notes = gate(work, "make", env={"MAKEFLAGS": ""})
    programs = [note["message"].partition(" leaked ")[0] for note in notes]
    assert serious == [] and len(set(programs)) == len(programs)
    assert any("ld" in program for program in programs)
    assert "compile it with -g" not in (work.path / "verdict.json").read_text()


@pytest.mark.parametrize("command", [["date"], ["bash", "-c", "date; exit"]])
def test_a_program_of_the_system_is_judged_if_there_is_no_other(work, command):
    serious, _ = gate(work, *command)
    assert {finding["site"]["module"].rpartition("/")[2] for finding in serious} == {"date"}


def test_the_users_code_in_a_program_of_the_system_is_judged(work, vendor):
    script = f"import ctypes; ctypes.CDLL('{vendor}/plugin.so').driver_lose()"
    for other in ("date", f"{vendor}/client-O2 nothing 1 none; date"):
        (finding,), _ = gate(work, "sh", "-c", f'{other}; /usr/bin/python3 -c "{script}"')
        assert finding["bytes"] == 120
