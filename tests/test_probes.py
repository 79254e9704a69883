"""The probe engine, on programs and a library of our own."""

import json
import platform
import re

import pytest

from harness import PROGRAMS, ROOT, Workspace, functions, line_of

SPRITES = PROGRAMS / "probes" / "sprites.c"
REFS = ("--refs", "sprite_retain:sprite_release")

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="patches x86-64 code")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("probes"))
    work.build("probes/sprites.c", "-shared", "-fPIC", output="libsprites.so")
    work.build("probes/game.c", "-L.", "-lsprites", "-Wl,-rpath,$ORIGIN")
    return work.path


def gaps(work):
    return "\n".join(work.report()["run"]["gaps"])


def assert_leak(work, source, marker, count):
    (finding,) = work.findings()
    assert (finding["kind"], finding["count"]) == ("unreleased", count)
    assert finding["site"]["line"] == line_of(source, f"leak: {marker} ")
    return finding


def documented_probe():
    return re.search(r"```json\n(.*?)```", (ROOT / "docs/probe-files.md").read_text(), re.S)[1]


@pytest.mark.parametrize(
    "compiler, flags", [("cc", ["-no-pie"]), ("clang", ["-O0", "-DFIRST_COUNT=0"])]
)
def test_a_pair_of_the_program_itself(work, compiler, flags):
    game = work.build("probes/game.c", SPRITES, *flags, compiler=compiler)
    work.run(game, "hud", flags=REFS)
    assert_leak(work, "probes/game.c", "hud", 3)
    work.track("gate", *REFS, "--", game)


def test_the_documented_file_sees_calls_inside_the_library(work, built):
    (work.path / "sprites.json").write_text("\ufeff" + documented_probe(), newline="\r\n")
    work.run(built / "game", "hud", flags=["--probe", "sprites.json"])
    assert assert_leak(work, "probes/game.c", "hud", 3)["type"] == "sprite"
    takes = work.sql("SELECT sum(total_count) FROM object_site WHERE counts <> 'objects'")
    assert takes == [(9 * (1 + 1 + 5) + 4,)]
    assert not gaps(work)


def test_exit_waits_for_a_busy_thread_but_not_for_ever(work):
    worker = work.build("probes/worker.c", SPRITES)
    work.run(worker, flags=REFS)
    assert work.findings() == []
    work.run(worker, "endless", flags=REFS)
    assert [finding["kind"] for finding in work.findings()] == ["unreleased"]


def test_a_library_that_is_loaded_again_and_again(work, built):
    (work.path / "libsprites.so").symlink_to(built / "libsprites.so")
    work.run(work.build("probes/loader.c"), "plugin", flags=REFS)
    assert_leak(work, "probes/loader.c", "plugin", 4)
    assert not gaps(work)


def test_marks(work, built):
    flags = ["--frame-on", "present", "--cycle-on", "show_menu"]
    work.run("sh", "-c", built / "game", flags=flags)
    cycles = work.sql("SELECT name, frame FROM snapshot WHERE kind = 'cycle' ORDER BY id")
    assert cycles == [("show_menu", 5 * level) for level in range(1, 10)]
    assert not gaps(work)


def test_hooks_do_no_harm(work):
    hook = {"functions": "hooked_*", "object": "getpagesize(0)"}
    handle = {"name": "page", "model": "handle", "create": hook, "destroy": hook}
    (work.path / "all.json").write_text(json.dumps({"name": "all", "types": [handle]}))
    harm = work.build("probes/harm.cpp", "-mno-red-zone")
    for flags in ["--probe", "all.json"], ["--frame-on", "hooked_*", "--cycle-on", "refused_*"]:
        assert work.run(harm, flags=flags).stdout == "unharmed\n"
        (site,) = work.sites("hooked_allocates")
        assert functions(site["stack"])[:2] == ["hooked_allocates", "main"]
    assert re.search("refused_loops .* jumps into its own", gaps(work))
    assert re.search("refused_tiny .* shorter than a jump", gaps(work))
    assert "hooked_" not in gaps(work)


@pytest.mark.parametrize(
    "flags, gap",
    [
        (["--probe", "cairo"], "cairo: the probe matched nothing"),
        (["--refs", "sprite_retain:sprite_relase"], "no function sprite_relase was found"),
        (["--frame-on", "strlen"], "its code is chosen when it is loaded"),
        (["--cycle-on", "getlogin"], "no call of getlogin was seen"),
    ],
)
def test_what_was_not_seen_is_a_gap_and_no_error(work, built, flags, gap):
    work.run(built / "game", flags=flags)
    assert gap in gaps(work)
    work.gate(status=3)


def test_a_file_that_misses_the_release_is_a_gap_and_no_error(work, built):
    handle = {"name": "sprite", "model": "handle", "create": "sprite_new", "destroy": "sprite_end"}
    (work.path / "typo.json").write_text(json.dumps({"name": "typo", "types": [handle]}))
    work.run(built / "game", flags=["--probe", "typo.json"])
    assert "no function sprite_end was found" in work.gate(status=3)["run"]["gaps"][0]


def run_sprites(work, built, **settings):
    """Records the fixed game under the documented type, with other settings."""
    sprite = json.loads(documented_probe())["types"][0] | settings
    (work.path / "sprites.json").write_text(json.dumps({"name": "sprites", "types": [sprite]}))
    work.run(built / "game", flags=["--probe", "sprites.json"])


def test_a_helper_is_not_called_on_null(work, built):
    run_sprites(work, built, count="int32(sprite_count(object))")
    work.gate(status=0)


def test_a_missing_helper_is_a_gap_and_no_error(work, built):
    run_sprites(work, built, release={"functions": "sprite_release", "when": "sprite_cuont(arg0)"})
    assert "no function sprite_cuont was found" in gaps(work)
    work.gate(status=3)


def test_division_is_signed_and_never_traps(work, built):
    size = "-64 / 2 / -4 + 7 / 0 + (0x8000000000000000 / -1 & 1)"
    run_sprites(work, built, create={"functions": "sprite_new", "bytes": size})
    assert work.sql("SELECT max(peak_bytes) FROM object_site") == [(8,)]


def test_inlined_calls_are_followed(work):
    game = work.build("probes/game.c", SPRITES, "-Dnoinline=unused")
    work.run(game, "hud", flags=REFS)
    assert_leak(work, "probes/game.c", "hud", 3)
    work.track("gate", *REFS, "--", game)


def test_interposition_finds_the_leak_and_is_a_gap(work, built):
    work.run(built / "game", "hud", flags=REFS, env={"TRACK_PROBE_INTERPOSE": "1"})
    assert_leak(work, "probes/game.c", "hud", 3)
    assert "fall back to interposition" in gaps(work)


def test_the_list(work):
    names = [line.split()[0] for line in work.track("probes").stdout.splitlines()]
    assert names == ["gobject", "gstreamer", "cairo", "gl", "vulkan", "sdl", "lua", "fd"]
    (work.path / "copy.json").write_text(work.track("probes", "gl").stdout)
    assert work.track("probes", "copy.json").stdout.startswith("gl ")


@pytest.mark.parametrize(
    "old, new, message",
    [
        ('"format": 1', '"format": 2', "format: this track reads format 1"),
        ('"take"', '"taek"', 'types[0]: unknown key "taek"'),
        ('"counted"', '"shared"', "types[0].model: "),
        ("object + 8", "arg0", 'types[0].count: "arg0" has no value here'),
        ("read32(arg2)", "read32(arg2", 'types[1].create.object: expected ")", at character 12'),
        ('"arg1"', '"size[arg1]"', 'types[1].create.bytes: there is no table "size"'),
        ('"arg1"', '"' + "(" * 99 + '"', "nested deeper than 32 levels"),
        ('"take": "sprite_retain",', "", 'types[0]: the model "counted" needs a call under "take"'),
        ("sprite_retain", "sprite_retain\u00a0", "begins or ends with a space"),
        ('"count":', '"class_id":', 'types[0]: the key "class" is missing'),
        ('"take":', '"release":', '"release" is repeated'),
        ('"sound_open",', '"sound_open"', "bad.json:18:"),
    ],
)
def test_a_bad_file_is_refused_by_field(work, old, new, message):
    (work.path / "bad.json").write_text(documented_probe().replace(old, new))
    assert message in work.track("probes", "bad.json", status=2).stderr


@pytest.mark.parametrize(
    "flags, message",
    [(["--probe", "gobjet"], "gobject"), (["--refs", "A::retain"], "expected RETAIN:RELEASE")],
)
def test_a_bad_option_starts_nothing(work, flags, message):
    assert message in work.run("touch", "ran", flags=flags, status=125).stderr
    assert not (work.path / "ran").exists() and not work.record.exists()
