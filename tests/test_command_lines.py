"""Arguments that could be secrets reach no record and no report."""

import pytest

from harness import LINK_SHARED

SECRET = "hunter2"


def commands(work):
    """The run's command, and then that of each process."""
    rows = work.sql("SELECT command FROM run") + work.sql("SELECT command FROM process ORDER BY id")
    return [command for command, in rows]


def assert_no_file_has_the_secret(work):
    files = [path for path in work.path.iterdir() if path.is_file()]
    assert work.record in files
    assert [path.name for path in files if SECRET.encode() in path.read_bytes()] == []


@pytest.mark.parametrize(
    "given, stored",
    [
        (["--password=hunter2", "-phunter2", "-p", "hunter2"], "--password=... -p... -p ..."),
        (["--fast", "a file", "-", "--config=a file", "none"], "--fast a file - --config=... ..."),
        (["KEY=hunter2", "https://me:hunter2@host/", "a file/hunter2"], "... ... ..."),
        (["--api-Key", "--hunter2", "-p", "-hunter2", "-v"], "--api-Key ... -p ... -v"),
        (["--hunter2 and more", "-h unter2", "--a:hunter2", "-1234"], "... ... ... ..."),
        (["--" + "hunter2" * 9, "---hunter2", "--say=a hunter2"], "... ... --say=..."),
        (["-v", "--", "--hunter2", "a file"], "-v -- ... a file"),
    ],
)
def test_only_options_and_files_are_kept(work, given, stored):
    (work.path / "a file").touch()
    work.run("true", *given)
    assert commands(work) == [f"true {stored}"] * 2
    assert_no_file_has_the_secret(work)
    work.run("true", *given, flags=["--keep-arguments"])
    assert commands(work) == [" ".join(["true", *given])] * 2


def test_children_are_judged_in_their_own_folder_and_by_their_real_name(work):
    (work.path / "sub").mkdir()
    (work.path / "sub/inner").touch()
    work.run("bash", "-c", f"cd sub; exec -a 'db: {SECRET}' /bin/true inner sub {SECRET}")
    assert commands(work) == ["bash -c ...", "bash -c ...", "/bin/true inner ... ..."]


def test_a_word_that_is_cut_is_left_out(work):
    """The recorder reads 4,095 bytes, which here end in what looks like an option."""
    filler = "x" * (4095 - len(f"true  --{SECRET}"))
    work.run("true", filler, f"--{SECRET} and more")
    assert commands(work) == ["true ... ..."] * 2


def test_no_output_has_the_secret(work):
    script = f"/bin/true --token {SECRET}; exit 1"
    said = work.track("gate", "--record", work.record, "--", "sh", "-c", script, status=1)
    assert "sh -c ... ended with status 1" in said.stdout
    work.track("report", work.record, "-o", "page.html")
    work.track("export", work.record, "-o", "trace.json")
    assert "/bin/true --token ..." in (work.path / "trace.json").read_text()
    assert_no_file_has_the_secret(work)
    kept = work.track("gate", "--keep-arguments", "--", "sh", "-c", script, status=1)
    assert script in kept.stdout


def test_the_log_and_the_waiting_message_have_no_secret(work):
    script = f"exec 3<&0; sh -c 'echo ready; read line' {SECRET} <&3 &"
    run = work.start("sh", "-c", script, prompt="ready")
    assert "process: sh -c ... ...;" in run.stderr.readline()
    assert (work.path / "run.db-wal").exists()
    assert_no_file_has_the_secret(work)
    run.communicate("\n")


def test_track_output_keeps_no_secret(work):
    program = work.build("library/scenes.c", *LINK_SHARED)
    work.execute(program, "x", f"--pin={SECRET}", env={"TRACK_OUTPUT": "run.db"}, status=2)
    assert work.report()["run"]["command"] == f"{program} ... --pin=..."
    assert_no_file_has_the_secret(work)
