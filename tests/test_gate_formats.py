"""The formats that CI systems read, each taken apart as its specification says."""

import html
import json
import platform
import re
import urllib.parse
from xml.etree import ElementTree

import pytest

from harness import ROOT, line_of

HOSTILE = (
    "<img src=x>&amp;]]>\"'%0A,a=b::\n::error::x\r\x1b[2J\udcff|`*b*_i_ [l](http://x.y) "
    "www.x.y {0} \\"
)
PRINTABLE = HOSTILE.translate({10: r"\x0a", 13: r"\x0d", 27: r"\x1b", 0xDCFF: r"\xff"})
FILE = "tests/programs/gate/game.c"
LINE = line_of("gate/game.c", "a sound")


@pytest.fixture
def judge(work, play):
    """Gives the gate's output about one finding of each outcome, a budget and a missed check."""
    play("textures 1")
    work.gate("--baseline", "leaks.json", "--update-baseline", status=0)
    play("textures 1 fonts 1 twice 1 sound 10 hold 10", env={"KEY": HOSTILE})
    policy = {
        "severity": {"over-release": "warning"},
        "require": ["stair-step"],
        "budgets": [{"final_bytes": 1}],
        "suppressions": [{"type": "Font", "reason": "<&>"}, {"tag": "no", "reason": "idle *one*"}],
    }
    (work.path / "policy.json").write_text(json.dumps(policy))
    options = ["run.db", "--policy", "policy.json", "--baseline", "leaks.json"]
    return lambda *more: work.track("gate", *options, "--source-root", ROOT, *more, status=1).stdout


def test_text_and_json(judge):
    text = judge()
    assert f"\n{FILE}:{LINE}: error: " in "\n" + text and PRINTABLE in text
    assert "\x1b" not in text and "idle *one*" in text
    assert text.splitlines()[-1] == (
        "The gate fails: 1 finding failed, 1 check failed, 1 check incomplete, 1 warning, "
        "1 finding in the baseline, 1 finding suppressed."
    )
    finding = json.loads(judge("--format", "json"))["findings"][0]
    assert finding["site"]["file"] == FILE
    assert finding["key"] == HOSTILE.replace("\udcff", r"\xff")


def test_junit(work, judge):
    assert judge("-o", "track.xml") == ""
    root = ElementTree.parse(work.path / "track.xml").getroot()
    (suite,) = root
    assert set(root.attrib) == {"name", "tests", "failures", "errors"}
    for attribute, path, count in [
        ("tests", "testcase", 8),
        ("failures", "testcase/failure", 2),
        ("errors", "testcase/error", 1),
        ("skipped", "testcase/skipped", 2),
    ]:
        assert int(suite.get(attribute)) == len(suite.findall(path)) == count
    assert all(set(case.attrib) == {"name", "classname", "time"} for case in suite.iter("testcase"))
    failure = suite.find("testcase/failure")
    assert PRINTABLE in failure.get("message") and f"{FILE}:{LINE}" in failure.text
    assert "idle *one*" in suite.find("system-out").text


def sarif_text(message):
    """Undoes the escapes of a plain text message, which must have no placeholder or link."""
    pieces = re.findall(r"\{\{|\}\}|\\[][\\]|.", message["text"])
    assert not {"{", "}", "[", "]"} & set(pieces)
    return "".join(piece[-1] for piece in pieces)


def test_sarif(judge):
    log = json.loads(judge("--format", "sarif"))
    (run,) = log["runs"]
    assert log["version"] == "2.1.0"
    assert [(r["ruleId"], r["level"], r["baselineState"]) for r in run["results"]] == [
        ("unreleased", "error", "new"),
        ("over-release", "warning", "new"),
        ("annotation", "note", "new"),
        ("unreleased", "error", "unchanged"),
        ("budget", "error", "new"),
    ]
    rules = [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert sorted(rules) == sorted({result["ruleId"] for result in run["results"]})
    assert all(result["locations"] and result["partialFingerprints"] for result in run["results"])

    first = run["results"][0]
    place = first["locations"][0]["physicalLocation"]
    artifact = place["artifactLocation"]
    assert (artifact["uri"], place["region"]["startLine"]) == (FILE, LINE)
    base = run["originalUriBaseIds"][artifact["uriBaseId"]]["uri"]
    assert urllib.parse.unquote(base) == f"file://{ROOT}/"
    assert PRINTABLE in sarif_text(first["message"])
    (invocation,) = run["invocations"]
    assert not invocation["executionSuccessful"]
    assert "stair-step" in invocation["toolExecutionNotifications"][0]["message"]["text"]


def test_gitlab(judge):
    issues = json.loads(judge("--format", "gitlab"))
    assert [(issue["check_name"], issue["severity"]) for issue in issues[:4]] == [
        ("unreleased", "major"), ("over-release", "minor"), ("annotation", "info"),
        ("unreleased", "major"),
    ]
    assert issues[0]["location"] == {"path": FILE, "lines": {"begin": LINE}}
    assert PRINTABLE in issues[0]["description"]
    assert {issue["check_name"] for issue in issues[4:]} == {"budget", "check", "note"}
    assert len({issue["fingerprint"] for issue in issues}) == len(issues)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the code is x86-64's")
def test_a_leak_in_generated_code_has_a_file(work):
    work.run(work.build("gate/generated_code.c"))
    options = ["gate", work.record, "--source-root", work.path, "--format"]
    (run,) = json.loads(work.track(*options, "sarif", status=1).stdout)["runs"]
    ((place,),) = [result["locations"] for result in run["results"]]
    assert place["physicalLocation"]["artifactLocation"]["uri"] == "generated_code"
    assert run["results"][0]["stacks"] == [{"frames": [{}]}]
    issue = json.loads(work.track(*options, "gitlab", status=1).stdout)[0]
    assert issue["location"] == {"path": "generated_code", "lines": {"begin": 1}}


def workflow_command(line):
    """Reads a line as GitHub's runner does."""
    name, properties, message = re.fullmatch(r"::(\w+) (.*?)::(.*)", line).groups()
    pairs = (pair.split("=", 1) for pair in properties.split(","))
    unescape = urllib.parse.unquote
    return name, {key: unescape(value) for key, value in pairs}, unescape(message)


def test_github(judge):
    *lines, summary = judge("--format", "github").splitlines()
    commands = [workflow_command(line) for line in lines]
    assert [name for name, _, _ in commands] == [*["error"] * 3, "warning", *["notice"] * 3]
    assert commands[2][1] == {"file": FILE, "line": str(LINE), "title": "unreleased"}
    assert PRINTABLE in commands[2][2] and summary.startswith("The gate fails")


def test_markdown(work, judge):
    extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
    page = work.execute("cmark-gfm", "--unsafe", *extensions, input=judge("--format", "markdown"))
    tags = set(re.findall(r"<(\w+)", page.stdout))
    assert tags == {"h2", "h3", "p", "table", "thead", "tbody", "tr", "th", "td", "ul", "li"}
    text = html.unescape(page.stdout)
    assert PRINTABLE in text and f"{FILE}:{LINE}" in text and "idle *one*" in text


@pytest.mark.parametrize("kind", "text json html junit sarif github gitlab markdown".split())
def test_every_format_says_what_was_not_checked(work, scripted_game, kind):
    levels = {"whole": [], "off": ["--scan", "off"], "heap": ["--sample-heap", "1KiB"],
              "objects": ["--sample-objects", "50%"]}
    for name, flags in levels.items():
        work.track("run", "-o", name, *flags, "--", scripted_game, "hold", "1")

    def said(*records):
        return " ".join(work.track("gate", *records, "--format", kind).stdout.split())

    assert "not looked for" not in said("whole") and "not checked" not in said("whole")
    assert "Lost blocks were not looked for" in said("off")
    together = said(*levels)
    for words in ("the scan was off", "heap: Heap figures are estimates", "were not checked",
                  "objects: Object figures are estimates"):
        assert words in together
