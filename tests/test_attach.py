"""What track attach finds in a process that was running before."""

import shutil
import signal

import pytest

from attaching import Running, attach_briefly, attached, can_attach, needs_root
from harness import LINK_SHARED, LINK_STATIC, TIMEOUT, TRACK, line_of

pytestmark = can_attach

SERVER, TEXTURES = "attach/server.c", "attach/textures.c"


@pytest.fixture
def server_program(built):
    return built(SERVER, "-g")


@pytest.fixture
def server(work, server_program):
    with Running(work, server_program) as running:
        running.order("l", "k")
        yield running


def assert_lost(work, count):
    (lost,) = work.findings()
    assert (lost["kind"], lost["site"]["line"]) == ("lost", line_of(SERVER, "/* lost */"))
    assert count - 1 <= lost["count"] <= count  # a dead frame may hold the last
    assert work.report()["run"]["gaps"] == []


def test_each_attachment_has_what_was_lost_during_it(work, server):
    for count in (10, 5):
        with attached(work, server) as track:
            server.order(*"lkto" * count, "t")
        assert "older than the attachment" in track.said and "track report" in track.said
        assert_lost(work, count)
        assert work.live("keep_entry") == (count, count * 128)
        server.order("l", "k", "t")
    assert server.finish() == ""


def test_older_blocks_are_counted_and_have_owners(work, server):
    with attached(work, server):
        server.order(*"o" * 10)
    older = work.report()["run"]["older_bytes"] - (4 << 20)
    assert 990 * 120 < older < 990 * 120 + (32 << 10)
    owner = work.json("why", "session")["owners"][0]
    assert (owner["path"][0]["field"], owner["bytes"]) == ("sessions", 990 * 120)


@pytest.mark.parametrize("allocator", ["tcmalloc", "mimalloc"])
def test_other_allocators(work, allocator):
    with Running(work, work.build(SERVER, f"-l{allocator}")) as server:
        server.order("k")
        with attached(work, server) as track:
            server.order(*"lkto" * 10, "t")
        assert server.finish() == ""
    assert "in use before attaching" in track.said
    assert_lost(work, 10)


def test_marks_scans_and_cycles(work, server):
    with attached(work, server, "--cycle-on", "serve"):
        server.order(*"k" * 30)
        work.track("mark", work.record, "now", "--scan")
        assert work.json("why", "entry", "--at", "now")["owners"][0]["bytes"] >= 30 * 128
        with Running(work, TRACK, "watch", work.record) as watch:
            assert "running" in watch.stdout.readline()
    assert work.sql("SELECT count(*) FROM snapshot WHERE kind = 'cycle'") == [(30,)]
    (step,) = work.findings()
    assert (step["kind"], step["site"]["line"]) == ("stair-step", line_of(SERVER, "/* kept */"))


def test_children_run_unrecorded(work, server):
    with attached(work, server):
        server.order("f", "k")
    assert work.report()["run"]["processes"] == 1 and not work.findings()


def test_it_ends_with_the_process(work, server):
    with attached(work, server) as track:
        server.order(*"l" * 10)
        server.finish()
        track.wait(TIMEOUT)
    assert_lost(work, 10)
    assert work.sql("SELECT ending, status FROM processes") == [("exit", 0)]


@pytest.mark.parametrize("ending", ["exec", "kill"])
def test_an_end_without_a_scan_is_a_gap(work, server, ending):
    with attached(work, server) as track:
        server.order("k")
        if ending == "exec":
            print("x", file=server.stdin, flush=True)
        else:
            server.send_signal(signal.SIGKILL)
        track.wait(TIMEOUT)
    assert "was not scanned" in track.said
    assert ending == "kill" or server.order("echo") == "echo"


def test_a_program_that_was_rebuilt_since_keeps_its_lines(work, server_program):
    program = shutil.copy(server_program, work.path / "server")
    with Running(work, program) as server:
        server.order("k")
        program.unlink()
        shutil.copy("/bin/true", program)
        with attached(work, server):
            server.order(*"l" * 10)
    assert_lost(work, 10)


@needs_root
def test_another_users_process(work, server_program, public_folder):
    with Running(work, shutil.copy(server_program, public_folder), user=65534) as server:
        server.order("k")
        with attached(work, server):
            server.order(*"l" * 10)
    assert_lost(work, 10)


def test_a_process_that_sees_other_files(work, server_program):
    if work.execute("unshare", "-rm", "mount", "-t", "tmpfs", "none", ".", status=None).returncode:
        pytest.skip("there are no user namespaces")
    script = 'mount -t tmpfs none "$1" && cp "$0" "$1/server" && exec "$1/server"'
    with Running(work, "unshare", "-rm", "sh", "-c", script, server_program,
                 TRACK.parent.parent / "lib") as server:
        server.order("k")
        with attached(work, server):
            server.order(*"l" * 10)
    assert_lost(work, 10)


def test_a_process_whose_main_thread_has_ended(work, built):
    with Running(work, built("attach/sandbox.c", "-g"), "headless") as program:
        program.order("before")
        attach_briefly(work, program)
        assert program.order("after") == "after"
    assert work.report()["run"]["gaps"] == []


@pytest.mark.parametrize("link", [LINK_SHARED, LINK_STATIC], ids=["shared", "static"])
def test_annotations_and_handles_begin_to_record(work, built, link):
    with Running(work, built(TEXTURES, *link)) as game:
        assert game.order("s") == "0"
        with attached(work, game):
            assert game.order(*"ddd", *"ssd", *"ddd") == "1"
        assert not work.findings() and work.report()["run"]["gaps"] == []
        assert game.order("s", "s") == "0"
        with attached(work, game):
            game.order(*"dd", "n", *"ssss", *"lldd", *"dd")
    assert not work.findings()
    (finding,) = [f for f in work.findings(severity="warning") if f["kind"] != "duplicate-load"]
    assert (finding["kind"], finding["count"]) == ("dead-owner", 2)
    assert finding["site"]["line"] == line_of(TEXTURES, "/* taken */")


def test_a_probe_takes_no_older_reference_for_an_over_release(work, built):
    with Running(work, built(TEXTURES, *LINK_STATIC)) as game:
        game.order("s")
        for _ in range(2):
            with attached(work, game, "--refs", "texture_retain:texture_release"):
                game.order(*"ddsdd", "n", *"sssddd")
            assert not work.findings() and work.report()["run"]["gaps"] == []
