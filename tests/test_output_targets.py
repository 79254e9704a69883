"""No output replaces a file that a program is made of."""

import os
import shutil

import pytest

from harness import PROGRAMS


@pytest.fixture
def project(work):
    """A recorded program whose source has a name that gives nothing away, and links to it all."""
    source = "#include <stdlib.h>\nvoid *volatile kept;\nint main(void) { kept = malloc(1); }\n"
    (work.path / "code").write_text(source)
    (work.path / "unused.h").write_text("int unused;\n")
    (work.path / "test").write_text("#!/bin/sh\n./game\n")
    (work.path / "test").chmod(0o755)
    work.execute("cc", "-g", f"-ffile-prefix-map={work.path}=.", "-xc", "code", "-o", "game")
    work.execute("cc", "-shared", "-xc", "unused.h", "-o", "plugin")
    shutil.copy(PROGRAMS / "gate/game.c", work.path)
    os.link(work.path / "code", work.path / "hard.json")
    (work.path / "soft.json").symlink_to("game.c")
    work.run("./test")
    return {path.name: path.read_bytes() for path in work.path.iterdir()}


def test_programs_and_sources_are_refused(work, project):
    for name in project:
        for command in (["report"], ["gate"], ["export", "--format", "folded"]):
            said = work.track(*command, "run.db", "-o", f"../{work.path.name}/{name}", status=2)
            assert "will not overwrite" in said.stderr
        work.track("gate", "run.db", "--baseline", name, "--update-baseline", status=2)
        if name != "run.db":
            work.track("run", "-o", name, "--", "./test", status=125)
            work.track("gate", "--record", name, "--", "./test", status=2)
    work.track("gate", "-o", "code", "--", "./test", status=2)
    work.track("diff", "run.db", "run.db", "-o", "code", status=2)
    assert {path.name: path.read_bytes() for path in work.path.iterdir()} == project


def test_another_file_is_replaced(work, project):
    (work.path / "notes").write_text("old")
    work.track("report", "run.db", "-o", "notes")
    assert "ran for" in (work.path / "notes").read_text()
