"""A parent is judged by what its daemon gives back, but never excused by a mere worker."""

import subprocess

import pytest

from harness import LINK_SHARED, line_of

SOURCE = "references/daemons.c"
PROBES = {"fd": ["--probe", "fd"], "gobject": ["--probe", "gobject"]}


@pytest.fixture
def judge(work, built):
    glib = subprocess.check_output(["pkg-config", "--cflags", "--libs", "gobject-2.0"], text=True)

    def findings(what, *arguments):
        flags = ["-DWITH_GLIB", *glib.split()] if what == "gobject" else []
        program = built(SOURCE, *LINK_SHARED, *flags)
        work.run(program, what, *arguments, flags=PROBES.get(what, ()))
        return [f for f in work.report()["findings"] if f["severity"] != "note"]

    return findings


def check_leak(findings, what):
    (finding,) = findings
    assert finding["kind"] == "unreleased"
    if what != "gobject":  # one object alone does not show which of its takes is guilty
        assert finding["site"]["line"] == line_of(SOURCE, f"/* {what} */")


@pytest.mark.parametrize(
    "what, how",
    [("annotations", how) for how in ("plain", "slow", "quick", "double", "daemon")]
    + [(what, how) for what in ("table", "fd", "gobject") for how in ("double", "daemon")],
)
def test_a_daemon_answers_for_what_its_parent_took(judge, what, how):
    assert judge(what, how) == []
    check_leak(judge(what, how, "leak"), what)


@pytest.mark.parametrize("how", ["killed", "detached-_exit"])
def test_a_daemon_without_a_teardown_leaves_nothing_unreleased(judge, work, how):
    assert judge("annotations", how) == []
    assert work.sql("SELECT count(*) FROM remark WHERE message LIKE '%forked daemon%'") == [(1,)]


@pytest.mark.parametrize("how", ["awaited", "exec", "double-exec", "_exit"])
def test_a_worker_does_not_excuse_its_parent(judge, how):
    check_leak(judge("annotations", f"worker-{how}", "leak"), "annotations")


def test_what_both_processes_give_back_is_not_released_twice(judge):
    assert judge("annotations", "worker-unawaited") == []
