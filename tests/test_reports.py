"""track report and track sites, and what all reading commands share."""

import json
import os
import pty
import re
import shlex
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from harness import BUILD, ROOT, TRACK, Workspace, functions, line_of

GAME = "gate/game.c"
FRAME_FIELDS = {"function", "file", "line", "module"}
FINDING_FIELDS = {
    "kind", "severity", "confidence", "signature", "message", "count", "unit", "bytes", "site",
    "release_site", "suspects", "stack",
}


def commands(work):
    listing = work.track("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def test_report_json_has_the_promised_fields(work, play):
    play("textures 2 twice 1")
    report = work.report()
    assert (report["format"], report["run"]["complete"], report["run"]["gaps"]) == (1, True, [])
    twice, leak = report["findings"]
    for finding in (twice, leak):
        assert FINDING_FIELDS <= set(finding) and FRAME_FIELDS <= set(finding["site"])
    assert (twice["kind"], twice["count"], twice["unit"]) == ("over-release", 1, "calls")
    assert twice["site"]["line"] == line_of(GAME, "the second free")
    assert twice["release_site"]["line"] == line_of(GAME, "the first free")
    assert (leak["kind"], leak["confidence"], leak["bytes"]) == ("unreleased", "exact", 4096)
    assert functions(leak["stack"])[:2] == ["leak_textures", "main"]


def test_report_text_leads_with_the_line_and_its_source(work, play):
    play("textures 2")
    text = work.track("report", "run.db").stdout
    headline = rf"game\.c:{line_of(GAME, 'leaks a texture')}: error: .* \[unreleased\]\n"
    assert re.search(headline + r".*track_ref\(texture", text)
    assert "4 KiB" in text and "__libc_start" not in text and text.endswith("1 error.\n")


def test_a_program_without_debug_information_gets_a_hint(work):
    hint = "To get files, lines and owners in refcount, compile it with -g."
    shutil.copy(BUILD / "examples/refcount", work.path)
    library = {"LD_LIBRARY_PATH": str(BUILD / "lib")}
    assert hint not in work.track("gate", "--", "./refcount", env=library, status=1).stdout
    work.execute("strip", "--strip-debug", "refcount")
    assert hint in work.track("gate", "--", "./refcount", env=library, status=1).stdout


def overwrite_section(work, program, section, offset):
    headers = work.execute("readelf", "--sections", "--wide", program).stdout
    start = int(re.search(rf"{section} +PROGBITS +\w+ (\w+)", headers)[1], 16)
    with open(program, "r+b") as file:
        file.seek(start + offset)
        file.write(b"\x7f" * 4)


@pytest.mark.parametrize("compression, section, offset, reason", [
    ("zstd", None, 0, None),
    ("zstd", ".debug_info", 0, "compressed in an unknown format"),
    ("zstd", ".debug_info", 24, "damaged"),
    ("zlib", ".debug_info", 24, "damaged"),
    ("none", ".debug_info", 4, "damaged"),
    ("none", ".debug_line", 4, "damaged"),
    ("apart", None, 0, "separate debug file was not found"),
])
def test_debug_information_is_read_or_the_reason_given(work, built, compression, section, offset,
                                                       reason):
    original, program = built("cases/alloc_family.c", "-g"), work.path / "game"
    if compression == "apart":
        work.execute("objcopy", "--only-keep-debug", original, "game.debug")
        work.execute("objcopy", "-g", "--add-gnu-debuglink=game.debug", original, program)
        (work.path / "game.debug").unlink()
    else:
        work.execute("objcopy", f"--compress-debug-sections={compression}", original, program)
    if section:
        overwrite_section(work, program, section, offset)
    work.run(program)
    said = work.track("report", work.record).stdout
    assert (reason or "alloc_family.c:") in " ".join(said.split())
    why = work.track("why", work.record, "Nothing", status=2).stderr
    assert "with -g" not in said + why + work.track("why", work.record, status=None).stdout


@pytest.mark.parametrize("command, advised", [("gate", "gate"), ("report", "run")])
def test_a_program_in_place_of_a_record_is_called_one(work, command, advised):
    assert f"track {advised} -- /bin/sh" in work.track(command, "/bin/sh", status=2).stderr


def test_sites_are_sorted_as_asked(work, play):
    play("hold 70000 spike 900000 churn 50 menu 1")
    for order, first in [("live", "hold"), ("peak", "spike"), ("allocations", "churn"),
                         ("short-lived", "churn")]:
        (site,) = work.json("sites", "--sort", order, "--limit", "1")["sites"]
        assert functions(site["stack"])[0] == first
    (site,) = work.sites("hold")
    figures = ["live_count", "live_bytes", "total_count", "total_bytes"]
    assert [site[figure] for figure in figures] == [1, 70000, 1, 70000]
    text = work.track("sites", "run.db", "--limit", "1").stdout
    assert "68.4 KiB" in text and "holds a block" in text and "--limit 0 lists all" in text
    tags = work.json("sites", "--by", "tag")["tags"]
    counts = {row["tag"]: row["total_count"] for row in tags if row["tag"]}
    assert counts == {"ui": 1, "ui/icons": 2}


@pytest.mark.parametrize(
    "environment, coloured",
    [({}, True), ({"NO_COLOR": ""}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)],
)
def test_colour_is_for_terminals_that_want_it(work, play, environment, coloured):
    play("sound 1")
    screen, terminal = pty.openpty()
    subprocess.run(
        [TRACK, "report", work.record], stdout=terminal, env={"TERM": "xterm", **environment},
        check=True,
    )
    shown = b""
    os.write(terminal, b"nothing follows")
    while b"nothing follows" not in shown:
        shown += os.read(screen, 4096)
    assert (b"\x1b[" in shown) == coloured
    os.close(screen)
    os.close(terminal)


def test_every_command_has_help_whose_examples_use_its_options(work):
    assert re.fullmatch(r"track \d+\.\d+\.\d+\n", work.track("--version").stdout)
    for command in commands(work):
        usage, examples = re.split(r"\nExamples?:\n", work.track(command, "--help").stdout)
        own = [line.split(f"track {command}")[1] for line in examples.splitlines()
               if f"track {command}" in line]
        assert own, command
        for line in own:
            for word in shlex.split(re.split(r" -- | \| ", line)[0]):
                assert not word.startswith("-") or word.split("=")[0] in usage, (command, word)


def test_the_docs_list_every_command_and_threshold(work):
    for command in commands(work):
        assert f"`track {command}" in (ROOT / "docs/commands.md").read_text()
    table = (ROOT / "docs/internals/thresholds.md").read_text()
    thresholds = re.findall(r"^  (\S+)=(.*)", work.track("help", "thresholds").stdout, re.M)
    assert sorted(re.findall(r"^\| `(\w+\.[\w.]+)` \| (.*?) \|", table, re.M)) == sorted(thresholds)


def test_every_document_has_the_same_envelope(work, play):
    play("idle 3")
    for command in ("report", "sites", "lineage", "stairs", "churn", "frames", "diff", "gate"):
        document = work.json(command)
        run = [document["run"][field] for field in ("complete", "gaps", "estimated")]
        assert (document["format"], run) == (1, [True, [], False]), command


def test_a_replaced_file_keeps_its_permissions(work, play):
    path = work.path / "report.txt"
    path.touch()
    path.chmod(0o666)
    work.track("report", play(""), "-o", path, umask=0o077)
    assert path.stat().st_mode & 0o777 == 0o666 and "No findings" in path.read_text()


def test_bad_usage_names_the_mistake(work):
    for arguments, complaint in [
        (["reprot"], 'did you mean "report"'),
        (["report"], "RUN.db"),
        (["report", "a.db", "b.db"], 'unexpected argument "b.db"'),
        (["report", "a.db", "--form", "json"], '"--format"'),
        (["report", "a.db", "-x"], 'unknown option "-x"'),
        (["report", "a.db", "--format"], "needs a value"),
        (["report", "a.db", "--format", "junit"], "no junit output"),
        (["report", "a.db", "--policy", "a", "--policy", "b"], "given twice"),
        (["sites", "a.db", "--limit", "-1"], "whole number"),
        (["sites", "a.db", "--set", "nothing=1"], "unknown threshold"),
    ]:
        result = work.track(*arguments, status=2)
        assert complaint in result.stderr and not result.stdout


@pytest.mark.parametrize(
    "option, value, complaint",
    [("-o", "-", "needs a file"), ("--ring-size", "1", "16 KiB"), ("--history", "0", "least")],
)
def test_run_refuses_a_value_that_it_cannot_follow(work, option, value, complaint):
    assert complaint in work.track("run", option, value, "--", "touch", "ran", status=125).stderr
    assert not list(work.path.iterdir())


def spoil(work, record):
    """Makes files that are not good records, and gives the cause to refuse each for."""
    whole = record.read_bytes()
    (work.path / "empty").touch()
    (work.path / "folder").mkdir()
    os.mkfifo(work.path / "pipe")
    (work.path / "text").write_text("heaptrack\n" * 50)
    (work.path / "half").write_bytes(whole[: len(whole) // 2])
    (work.path / "stub").write_bytes(whole[:10])
    (work.path / "noise").write_bytes(whole[:100] + b"\xa5" * (len(whole) - 100))
    (work.path / "newer").write_bytes(whole)
    for name, statement in [("newer", "PRAGMA user_version = 99"), ("other", "CREATE TABLE t (a)")]:
        with closing(sqlite3.connect(work.path / name)) as database:
            database.execute(statement)
    return {
        "absent": "No such file", "empty": "is empty", "folder": "directory",
        "pipe": "not a regular file", "text": "not a libtrack record", "half": "truncated",
        "stub": "truncated", "noise": "damaged", "newer": "version 99, newer",
        "other": "not a libtrack record",
    }


def test_a_file_that_is_no_record_is_refused_with_the_cause(work, play):
    causes = spoil(work, play("hold 1"))
    for name, cause in causes.items():
        result = work.track("report", name, status=2)
        assert f"{name}: " in result.stderr and cause in result.stderr and not result.stdout
    extras = {"diff": ["run.db"], "export": ["--format", "folded"], "mark": ["name"]}
    for command in set(commands(work)) - {"run", "hunt", "attach", "probes"}:
        result = work.track(command, "half", *extras.get(command, []), status=2)
        assert "truncated" in result.stderr, command
    assert not (work.path / "absent").exists()


def leave_log_behind(source, target):
    """Copies a record as a killed collector leaves it: its latest rows are in the log."""
    with closing(sqlite3.connect(source, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("UPDATE run SET finished = 0, command = 'from the log'")
        for suffix in ("", "-wal"):
            shutil.copy(f"{source}{suffix}", f"{target}{suffix}")


def test_records_in_a_read_only_folder_open_for_any_user(play):
    record = play("hold 1")
    with tempfile.TemporaryDirectory() as name:
        place = Workspace(Path(name))
        shutil.copy(TRACK, place.path)
        shutil.copy(record, place.path / "odd ?#%41.db")
        leave_log_behind(record, place.path / "killed.db")
        shutil.copy(record, place.path / "logless.db")
        before = sorted(place.path.iterdir())
        for path in [*before, place.path]:
            path.chmod(0o555)
        nobody = {"user": 65534, "group": 65534} if os.getuid() == 0 else {}
        for file, complete in [("odd ?#%41.db", True), ("killed.db", False), ("logless.db", False)]:
            result = place.execute("./track", "report", file, "--format", "json", **nobody)
            run = json.loads(result.stdout)["run"]
            assert run["complete"] == complete and (complete or run["command"] == "from the log")
        assert sorted(place.path.iterdir()) == before
        place.path.chmod(0o700)


def test_a_run_in_progress_can_be_read_but_does_not_pass(work):
    command = [TRACK, "run", "-o", work.record, "--", "sh", "-c", "echo; read line"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
        running.stdout.readline()
        assert "in progress" in work.gate(status=3)["run"]["gaps"][0]
        running.communicate(b"\n")


def test_output_never_replaces_a_record_or_an_input(work, play, scripted_game):
    play("")
    shutil.copy(work.record, work.path / "other.db")
    shutil.copy(scripted_game, work.path / "game")
    (work.path / "link").symlink_to("run.db")
    (work.path / "rules").write_text("leak:x")
    (work.path / "policy").write_text('{"suppression_files": ["rules"]}')
    before = {path: path.read_bytes() for path in work.path.iterdir()}
    for arguments in [
        ["report", "run.db", "-o", "link"],
        ["sites", "run.db", "-o", "other.db"],
        ["sites", "run.db", "-o", "run.db-wal"],
        ["report", "run.db", "--policy", "policy", "-o", "./policy"],
        ["report", "run.db", "--policy", "policy", "-o", "rules"],
        ["gate", "run.db", "--baseline", "new", "--update-baseline", "-o", "new"],
        ["gate", "--record", "new", "-o", "new", "--", "./game"],
        ["gate", "-o", "game", "--", "./game"],
    ]:
        assert "will not overwrite" in work.track(*arguments, status=2).stderr
    assert {path: path.read_bytes() for path in work.path.iterdir()} == before


def test_output_that_cannot_be_written_is_an_error(work, play):
    play("textures 1")
    assert "No space left" in work.track("gate", "run.db", "-o", "/dev/full", status=2).stderr

    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([TRACK, "report", work.record], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert result.returncode == 2 and b"Broken pipe" in result.stderr

    old = work.path / "old.json"
    old.write_text("the last report")
    limited = ["sh", "-c", 'ulimit -f 1; exec "$@"', "sh", TRACK]
    assert "too large" in work.execute(*limited, "report", "run.db", "-o", old, status=2).stderr
    assert old.read_text() == "the last report"
    assert sorted(path.name for path in work.path.iterdir()) == ["old.json", "run.db"]
