"""The text of a report: short, with each thing once, and with commands to paste."""

import shlex
import shutil

import pytest

from harness import LINK_SHARED, PROGRAMS, ROOT, line_of


def text(work, *options):
    return work.track("report", work.record, *options).stdout


def test_a_dead_holder_is_told_once_and_verbose_has_the_rest(work):
    work.run(work.build(ROOT / "examples/refcount.c", *LINK_SHARED))
    brief, full = text(work), text(work, "--verbose")
    assert len(brief.splitlines()) <= 24 < len(full.splitlines())
    assert brief.count("holder ended") == full.count("holder ended") == 1
    assert "also lost" not in full and "--verbose" in brief and "--verbose" not in full
    assert work.report() == work.report("--verbose")


def test_many_findings_open_with_a_line_for_each(work):
    work.run(work.build("rules/names.cpp", "-O0"))
    findings = work.findings()
    index = text(work).split("\n\n")[1].splitlines()
    assert len(findings) == len(index) > 10
    for finding, line in zip(findings, index):
        assert line.startswith("error") and f"names.cpp:{finding['site']['line']} " in line
    assert text(work).count(": error: ") == len(findings)


def test_a_library_that_made_the_block_is_named_with_its_rule(work):
    flags = work.execute("pkg-config", "--cflags", "--libs", "cairo").stdout.split()
    work.run(work.build("probes/cairo.c", *flags), "context")
    said = text(work)
    assert "made by: libcairo.so.2, under cairo_" in said and "shared_ptr" not in said
    (work.path / "rules").write_text(said[said.index("leak:"):].split()[0])
    assert work.findings("--suppressions", "rules") == []


def test_paths_are_relative_to_the_checkout(work):
    for folder in "game/.git", "game/src", "game/build", "elsewhere":
        (work.path / folder).mkdir(parents=True)
    source = shutil.copy(PROGRAMS / "idioms/results.c", work.path / "game/src")
    work.run(work.build(source), "caller")
    headline = f"\nsrc/results.c:{line_of('idioms/results.c', 'leak: caller')}: error"
    assert "\nresults.c:" in text(work, "--source-root", "game/src")
    assert work.findings()[0]["site"]["file"] == source
    top = work.path
    work.path = top / "elsewhere"
    assert headline in text(work) and f"relative to {top}/game." in text(work)
    work.path = top / "game/build"
    assert headline in text(work) and "relative to" not in text(work)


@pytest.mark.parametrize("compiler", ["c++", "clang++"])
def test_lambdas_have_readable_names(work, compiler):
    work.run(work.build("idioms/lambda.cpp", "-O0", compiler=compiler))
    said = text(work, "--verbose")
    assert "lambda in play" in said and "{lambda" not in said and "$_" not in said


def test_the_next_step_can_be_pasted(work):
    work.build("hunt/macros.c", output="game;1")
    work.run("./game;1", "leak", flags=["--keep-arguments"])
    command = text(work).split("For the line that took it: ")[1].splitlines()[0]
    assert shlex.split(command) == ["track", "hunt", "--", "./game;1", "leak"]
