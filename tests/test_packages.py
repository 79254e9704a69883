"""scripts/packages.sh, on a pretend system whose package manager only keeps a log."""

import shutil

import pytest

from harness import ROOT

TOOLS = ["cat", "chmod", "cut", "env", "grep", "sort", "uname"]

# Installing works only once the lists are fresh, and then provides `dot`.
APT_GET = """
echo "apt-get $*" >>log
case $* in
*update*) : >fresh ;;
*) [ -e fresh ] && : >bin/dot && chmod +x bin/dot ;;
esac
"""


class System:
    def __init__(self, work):
        self.work = work
        self.bin = work.path / "bin"
        self.bin.mkdir()
        for tool in TOOLS:
            (self.bin / tool).symlink_to(shutil.which(tool))
        (work.path / "log").touch()
        self.add("id", "echo 0")
        self.add("dpkg", "")
        self.add("c++", "")
        self.add("apt-get", APT_GET)
        self.add("apt-cache", 'echo "Package: $2"')
        self.add("sudo", 'echo sudo >>log; "$@"')

    def add(self, name, script):
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)

    def packages(self, action, status=0):
        script = ROOT / "scripts" / "packages.sh"
        return self.work.execute(script, action, "demo", env={"PATH": str(self.bin)}, status=status)

    def log(self):
        return [line.split()[-1] for line in (self.work.path / "log").read_text().splitlines()]


@pytest.fixture
def system(work):
    return System(work)


def test_nothing_happens_when_nothing_is_missing(system):
    system.add("dot", "")
    assert system.packages("install").stdout == ""
    assert system.log() == []


def test_lists_are_updated_only_when_installing_fails(system):
    assert "graphviz" in system.packages("install").stdout
    assert system.log() == ["graphviz", "update", "graphviz"]


def test_other_users_go_through_sudo(system):
    system.add("id", "echo 1000")
    (system.work.path / "fresh").touch()
    system.packages("install")
    assert system.log() == ["sudo", "graphviz"]


def test_checking_installs_nothing(system):
    assert "apt-get install graphviz" in system.packages("check", status=1).stderr
    assert system.log() == []


def test_other_systems_are_told_what_is_missing(system):
    (system.bin / "apt-get").unlink()
    message = system.packages("install", status=1).stderr
    assert "graphviz" in message and "apt-get" not in message


def test_a_failed_install_fails(system):
    system.add("apt-get", "exit 100")
    assert "graphviz" in system.packages("install", status=1).stderr
