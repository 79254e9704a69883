"""The CI recipes of docs/ci.md, and the man pages and completion that they install."""

import json
import os
import re
import subprocess
from xml.etree import ElementTree

import pytest
import yaml

from harness import ROOT, TRACK

GITHUB, GITLAB = map(
    yaml.safe_load, re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.S)
)
SCRIPTS = {
    "github": [step["run"] for step in GITHUB["jobs"]["leaks"]["steps"] if "run" in step],
    "gitlab": GITLAB["leaks"]["script"],
}


@pytest.fixture
def project(work):
    """A checkout with libtrack as its submodule, and a game that leaks if $LEAK is set."""
    (work.path / ".git").mkdir()
    (work.path / "third_party").mkdir()
    (work.path / "third_party/libtrack").symlink_to(ROOT)
    (work.path / "game.c").write_text(
        "#include <stdlib.h>\n"
        "void *volatile block;\n"
        "int main(void) {\n"
        '    for (int i = 0; getenv("LEAK") && i < 9; i++) block = malloc(100);\n'
        "}\n"
    )
    (work.path / "Makefile").write_text("game: game.c\n\t$(CC) $(CFLAGS) $< -o $@\n")
    (work.path / "runner").mkdir()
    return work


def run_job(work, steps, status, **more):
    environment = {
        "HOME": str(work.path / "runner"),
        "GITHUB_PATH": str(work.path / "runner/path"),
        "GITHUB_STEP_SUMMARY": str(work.path / "runner/summary.md"),
        "PATH": f"{work.path}/runner/.local/bin:{os.environ['PATH']}",
        **more,
    }
    return work.execute("bash", "-ec", "\n".join(steps), env=environment, status=status).stdout


def test_github_recipe(project):
    run_job(project, SCRIPTS["github"], 0)
    assert (project.path / "runner/path").read_text() == f"{project.path}/runner/.local/bin\n"
    log = run_job(project, SCRIPTS["github"][-2:], 1, LEAK="1")
    assert "::error file=game.c,line=4," in log
    assert "track gate: fail" in (project.path / "runner/summary.md").read_text()
    assert json.loads((project.path / "track.sarif").read_text())["runs"][0]["results"]


def test_gitlab_recipe_and_the_installed_manual(project):
    assert "game.c:4: error" in run_job(project, SCRIPTS["gitlab"], 1, LEAK="1")
    report = project.path / GITLAB["leaks"]["artifacts"]["reports"]["junit"]
    assert ElementTree.parse(report).getroot().get("failures") == "1"
    quality = project.path / GITLAB["leaks"]["artifacts"]["reports"]["codequality"]
    assert json.loads(quality.read_text())[0]["location"]["path"] == "game.c"

    share = project.path / "runner/.local/share"
    assert (share / "bash-completion/completions/track").exists()
    pages = {}
    for path in [*share.glob("man/man1/*"), share / "man/man3/track_ref.3"]:
        result = project.execute("groff", "-man", "-ww", "-Tascii", "-P-cbou", path)
        assert not result.stderr, path
        pages[path.name] = result.stdout
    for option in re.findall(r"--[a-z-]+", project.track("gate", "--help").stdout):
        assert option in pages["track-gate.1"]
    assert "track-sites(1)" in pages["track.1"] and "track-collect.1" not in pages
    for name in re.findall(r"(track_\w+[a-z]);", (ROOT / "libtrack/libtrack.map").read_text()):
        assert f"{name}(" in pages["track_ref.3"]


@pytest.mark.parametrize(
    "words, expected",
    [
        (["ga"], ["gate"]),
        (["help", "th"], ["thresholds"]),
        (["gate", "run.db", "--up"], ["--update-baseline"]),
        (["gate", "--format", "j"], ["json", "junit"]),
        (["report", "--format", "=", "j"], ["json"]),
        (["sites", "--by", "="], ["stack", "tag"]),
        (["report", "--set", "budget.min"], ["budget.min_cycles="]),
        (["report", "ru"], []),
        (["run", "--", "./game", "--"], []),
    ],
)
def test_completion(words, expected):
    script = """
        source "$0"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _track "$1" "${@: -1}"
        echo "${COMPREPLY[@]}"
    """
    command = ["bash", "-c", script, ROOT / "scripts/package/completion.bash", TRACK, *words]
    assert subprocess.check_output(command, text=True).split() == expected
