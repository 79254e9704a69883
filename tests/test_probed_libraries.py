"""The built-in probes, against the real libraries."""

import glob
import json
import os
import platform
import re

import pytest

from harness import PROGRAMS, Workspace, line_of

PACKAGES = {
    "gobject": ["gio-2.0"],
    "gstreamer": ["gstreamer-1.0"],
    "cairo": ["cairo"],
    "gl": ["egl", "glesv2"],
    "vulkan": ["vulkan"],
    "sdl": ["sdl2", "SDL2_image", "SDL2_mixer", "SDL2_ttf"],
    "lua": ["lua5.4"],
    "fd": [],
}
LUAS = ["lua5.1", "lua5.2", "lua5.3", "lua5.4", "luajit"]
SOFTWARE_DRIVERS = {
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "MESA_SHADER_CACHE_DISABLE": "true",
    "LP_NUM_THREADS": "1",
    "VK_ICD_FILENAMES": ":".join(glob.glob("/usr/share/vulkan/icd.d/lvp_icd*.json")),
    "SDL_VIDEODRIVER": "dummy",
    "SDL_AUDIODRIVER": "dummy",
    "FONT": "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
}
LEVELS = 9
RECENT = os.environ.get("RECENT_LIBRARIES")

needs_recent = pytest.mark.skipif(not RECENT, reason="see scripts/recent-libraries.sh")

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="patches x86-64 code")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Keeps the programs, and GStreamer's registry."""
    return Workspace(tmp_path_factory.mktemp("libraries"))


def environment(shared):
    return {**SOFTWARE_DRIVERS, "GST_REGISTRY": str(shared.path / "registry.bin")}


@pytest.fixture
def record(work, shared):
    """Records a probe's program with one mistake, and gives the errors."""

    def run(probe, mistake, *options, source=None, packages=None, recent=False):
        source, packages = source or probe, packages or PACKAGES[probe]
        program = shared.path / "-".join([source, *packages])
        if not program.exists():
            asked = ["pkg-config", "--cflags", "--libs", *packages]
            found = {"PKG_CONFIG_PATH": f"{RECENT}/lib/pkgconfig"} if packages == ["sdl3"] else {}
            flags = shared.execute(*asked, env=found).stdout.split() if packages else []
            shared.build(f"probes/{source}.c", *flags, output=program)
        loaded = {"LD_LIBRARY_PATH": f"{RECENT}/lib"} if recent else {}
        work.run(program, mistake, flags=["--probe", probe, *options],
                 env=environment(shared) | loaded)
        return work.findings()

    return run


def guilty_line(probe, mistake):
    return line_of(f"probes/{probe}.c", f"leak: {mistake} ")


@pytest.mark.parametrize("probe", PACKAGES)
def test_the_fixed_program_passes_the_gate(work, record, probe):
    assert record(probe, "none") == []
    work.gate(status=0)


def test_what_a_running_thread_holds_at_exit_is_no_leak(work, record):
    assert record("gobject", "slow-thread") == []
    assert "1 probed object is taken to be in use" in " ".join(work.report()["run"]["notes"])


@pytest.mark.parametrize(
    "probe, mistake",
    [("gobject", name) for name in ("shared", "getter", "reader", "info", "menu", "async")]
    + [("gobject", "weak")]
    + [("gstreamer", name) for name in ("pipeline", "element", "pad", "bus", "message")]
    + [("gstreamer", name) for name in ("buffer", "caps", "pooled", "factory")]
    + [("cairo", name) for name in ("context", "reference", "gradient", "group", "similar")],
)
def test_a_leaked_reference_is_one_finding(record, probe, mistake):
    (finding,) = record(probe, mistake)
    lines = [frame["line"] for frame in finding["suspects"] or [finding["site"]]]
    assert guilty_line(probe, mistake) in lines and len(lines) <= 3
    assert finding["kind"] == "unreleased" and finding["bytes"] > 0


@needs_recent
def test_weak_references_of_a_recent_glib(work, record):
    assert record("gobject", "none", recent=True) == []
    work.gate(status=0)
    (finding,) = record("gobject", "weak", recent=True)
    lines = [frame["line"] for frame in finding["suspects"] or [finding["site"]]]
    assert guilty_line("gobject", "weak") in lines


def test_what_grows_with_a_leak_is_folded_under_it(record):
    (finding,) = record("gstreamer", "pipeline", "--cycle-on", "gst_pipeline_new")
    assert (finding["type"], finding["count"]) == ("GstPipeline", LEVELS)


def test_each_process_learns_the_names_of_classes(work, record):
    record("gobject", "fork")
    made = "SELECT sum(total_count) FROM object_site WHERE counts = 'objects' AND type = ?"
    assert work.sql(made + " GROUP BY process", "GCancellable") == [(1,), (2,)]
    assert work.sql(made, "GObject") == [(None,)]


def test_a_count_changed_by_hand_is_a_gap(work, record):
    assert record("gobject", "by-hand") == []
    assert "disagree" in work.gate(status=3)["run"]["gaps"][0]


def assert_leaks(findings, probe, expected):
    """`expected` gives each mistake's count, and the least bytes of each of its handles."""
    found = {finding["site"]["line"]: finding for finding in findings}
    assert len(findings) == len(expected)
    for mistake, (count, size) in expected.items():
        finding = found[guilty_line(probe, mistake)]
        assert (finding["kind"], finding["count"]) == ("unreleased", count), mistake
        assert finding["bytes"] >= count * size, mistake


def test_gl(record):
    sizes = {"texture": 512 * 512 * 4, "array": 32 * 32 + 16 * 16, "cube": 6 * 8 * 8 * 4}
    sizes |= {"buffer": 10000, "framebuffer": 0, "program": 0}
    sizes |= dict.fromkeys(("layout", "sampler", "shader", "fence"), 0)
    expected = {name: (LEVELS * (1 + (name == "array")), size) for name, size in sizes.items()}
    findings = record("gl", "all")
    assert_leaks(findings, "gl", expected)
    assert sum(f["bytes"] for f in findings) == sum(n * size for n, size in expected.values())


def test_the_sizes_and_kinds_of_desktop_gl(work, record):
    desktop = {"source": "gl_desktop", "packages": ["egl", "opengl"]}
    assert record("gl", "none", **desktop) == []
    lines = (PROGRAMS / "probes/gl_desktop.c").read_text().splitlines()
    marked = [(n, re.search(r"/\* bytes: (.*) \*/", line)) for n, line in enumerate(lines, 1)]
    findings = record("gl", "all", **desktop)
    assert {f["site"]["line"]: f["bytes"] for f in findings} == {
        number: eval(match[1]) for number, match in marked if match}
    estimated = {f["type"] for f in findings if f["bytes_estimated"]}
    assert estimated == {"GL texture", "GL renderbuffer"}
    assert "1 object, an estimated 24 KiB" in work.track("report", work.record).stdout


def test_vulkan(record):
    sizes = {"buffer": 4096, "memory": 65536, "image": 128 * 64 * 2 * 8}
    sizes |= dict.fromkeys(("fence", "sampler", "layout", "pool"), 0)
    assert_leaks(record("vulkan", "all"), "vulkan", {m: (LEVELS, s) for m, s in sizes.items()})


def assert_grows(findings, source, mistake, kind):
    (finding,) = findings
    assert (finding["kind"], finding["type"]) == ("stair-step", kind)
    assert finding["site"]["line"] == guilty_line(source, mistake)
    return finding


def test_what_piles_up_in_a_pool_is_growth(record):
    findings = record("vulkan", "commands", "--cycle-on", "vkCreateBuffer")
    assert_grows(findings, "vulkan", "commands", "VkCommandBuffer")


def test_sdl(record):
    sizes = {"surface": 32 * 16 * 4, "image": 32 * 16 * 3, "chunk": 1000}
    sizes |= dict.fromkeys(("font", "label", "music", "stream"), 1)
    for mistake, size in sizes.items():
        (finding,) = record("sdl", mistake)
        assert finding["site"]["line"] == guilty_line("sdl", mistake)
        assert finding["kind"] == "unreleased" and finding["bytes"] >= LEVELS * size
    findings = record("sdl", "texture", "--cycle-on", "SDL_RenderPresent")
    assert assert_grows(findings, "sdl", "texture", "SDL_Texture")["bytes_estimated"]


@needs_recent
def test_sdl3(work, record):
    sdl3 = {"source": "sdl3", "packages": ["sdl3"], "recent": True}
    assert record("sdl", "none", **sdl3) == []
    work.gate(status=0)
    assert_leaks(record("sdl", "all", **sdl3), "sdl3",
                 {"surface": (LEVELS, 32 * 16 * 4), "shot": (LEVELS, 4 * 4 * 3)})
    for mistake, kind in ("texture", "SDL_Texture"), ("stream", "SDL_AudioStream"):
        findings = record("sdl", mistake, "--cycle-on", "SDL_RenderPresent", **sdl3)
        assert_grows(findings, "sdl3", mistake, kind)


@pytest.mark.parametrize("lua", LUAS)
def test_a_lua_reference_is_one_finding_with_the_memory_that_it_keeps(work, record, lua):
    record("lua", "open", "--cycle-on", "show_menu", packages=[lua])
    assert {f["severity"] for f in work.gate(status=0)["findings"]} <= {"note"}
    findings = record("lua", "timer", "--cycle-on", "show_menu", packages=[lua])
    finding = assert_grows(findings, "lua", "timer", "Lua reference")
    assert (finding["script_file"], finding["script_line"]) == ("levels/cave.lua", 6)
    assert "levels/cave.lua:6" in finding["message"] and finding["bytes"] > 100_000
    assert work.findings(severity="warning") == []


def test_what_c_code_keeps_under_a_script_is_a_finding_of_its_own(record):
    lines = {f["site"]["line"] for f in record("lua", "log", "--cycle-on", "show_menu")}
    assert lines == {guilty_line("lua", "timer"), guilty_line("lua", "log")}


def test_references_left_to_lua_close_are_a_note_without_the_scripts_text(work, record):
    assert record("lua", "unnamed") == []
    found = {f["site"]["line"]: f for f in work.report()["findings"]}
    settings = found[line_of("probes/lua.c", "kept: settings")]
    assert (settings["severity"], settings["count"]) == ("note", 10)
    assert found[guilty_line("lua", "timer")]["tag"] == "[string]:6"
    assert b"function level" not in work.record.read_bytes()


def test_descriptors(record):
    counts = dict.fromkeys(("open", "fopen", "opendir", "pipe", "socketpair", "epoll"), LEVELS)
    counts |= {"fcntl": LEVELS, "same": LEVELS, "spawn": 1}
    assert_leaks(record("fd", "all"), "fd", {name: (n, 0) for name, n in counts.items()})


@pytest.mark.parametrize("before", ["raw", "close_range", "closefrom"])
def test_a_descriptor_from_a_raw_system_call_is_a_gap(work, record, before):
    assert record("fd", before) == []
    assert "/dev/full" in work.gate(status=3)["run"]["gaps"][0]


def test_gst_launch_is_unharmed(work, shared):
    pipeline = "fakesrc num-buffers=200 ! tee name=t ! queue ! fakesink t. ! queue ! fakesink"
    for _ in range(3):
        launch = ["gst-launch-1.0", "-q", *pipeline.split()]
        work.track("gate", "--probe", "gstreamer", "--", *launch, env=environment(shared))


def test_a_hunt_turns_on_the_probe_of_a_loaded_library(work, record, shared):
    (expected,) = record("cairo", "context")
    result = work.track("hunt", "--format", "json", "--", shared.path / "cairo-cairo", "context",
                        status=1)
    assert json.loads(result.stdout)["findings"][0]["signature"] == expected["signature"]
    assert "run 2" not in result.stderr and "track gate --probe cairo\n" in result.stderr
