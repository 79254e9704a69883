"""The built-in probes, against the real libraries."""

import glob
import json
import platform

import pytest

from harness import Workspace, line_of

PACKAGES = {
    "gobject": ["gio-2.0"],
    "gstreamer": ["gstreamer-1.0"],
    "cairo": ["cairo"],
    "gl": ["egl", "glesv2"],
    "vulkan": ["vulkan"],
    "fd": [],
}
SOFTWARE_DRIVERS = {
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "MESA_SHADER_CACHE_DISABLE": "true",
    "LP_NUM_THREADS": "1",
    "VK_ICD_FILENAMES": ":".join(glob.glob("/usr/share/vulkan/icd.d/lvp_icd*.json")),
}
LEVELS = 9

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

    def run(probe, mistake, *options):
        program = shared.path / probe
        if not program.exists():
            asked = ["pkg-config", "--cflags", "--libs", *PACKAGES[probe]]
            flags = shared.execute(*asked).stdout.split() if PACKAGES[probe] else []
            shared.build(f"probes/{probe}.c", *flags)
        work.run(program, mistake, flags=["--probe", probe, *options], env=environment(shared))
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
    + [("gstreamer", name) for name in ("pipeline", "element", "pad", "bus", "message")]
    + [("gstreamer", name) for name in ("buffer", "caps", "pooled", "factory")]
    + [("cairo", name) for name in ("context", "reference", "gradient", "group", "similar")],
)
def test_a_leaked_reference_is_one_finding(record, probe, mistake):
    (finding,) = record(probe, mistake)
    lines = [frame["line"] for frame in finding["suspects"] or [finding["site"]]]
    assert guilty_line(probe, mistake) in lines and len(lines) <= 3
    assert finding["kind"] == "unreleased" and finding["bytes"] > 0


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


def test_vulkan(record):
    sizes = {"buffer": 4096, "memory": 65536, "image": 128 * 64 * 2 * 8}
    assert_leaks(record("vulkan", "all"), "vulkan", {m: (LEVELS, s) for m, s in sizes.items()})


def test_descriptors(record):
    counts = dict.fromkeys(("open", "fopen", "opendir", "pipe", "socketpair", "epoll"), LEVELS)
    counts |= {"fcntl": LEVELS, "spawn": 1}
    assert_leaks(record("fd", "all"), "fd", {name: (n, 0) for name, n in counts.items()})


def test_a_descriptor_from_a_raw_system_call_is_a_gap(work, record):
    assert record("fd", "raw") == []
    assert "/dev/full" in work.gate(status=3)["run"]["gaps"][0]


def test_gst_launch_is_unharmed(work, shared):
    pipeline = "fakesrc num-buffers=200 ! tee name=t ! queue ! fakesink t. ! queue ! fakesink"
    for _ in range(3):
        launch = ["gst-launch-1.0", "-q", *pipeline.split()]
        work.track("gate", "--probe", "gstreamer", "--", *launch, env=environment(shared))


def test_a_hunt_turns_on_the_probe_of_a_loaded_library(work, record, shared):
    (expected,) = record("cairo", "context")
    result = work.track("hunt", "--format", "json", "--", shared.path / "cairo", "context",
                        status=1)
    assert json.loads(result.stdout)["findings"][0]["signature"] == expected["signature"]
    assert "run 2" not in result.stderr and "track gate --probe cairo\n" in result.stderr
