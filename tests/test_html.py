"""Pages and images as files. tests/ui drives the page in a browser."""

import os
import pty
import re
import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from harness import TRACK, Workspace

SCRIPT_KEY = "</script><img src=x onerror=alert(1)>"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text += "" if self.cdata_elem else data


@pytest.fixture(scope="module")
def played(tmp_path_factory, town):
    work = Workspace(tmp_path_factory.mktemp("played"))
    work.run(town, "12")
    return work


@pytest.mark.parametrize(
    "command, words",
    [("report", "history[rounds++"), ("sites", "remember_round"), ("lineage", SCRIPT_KEY),
     ("stairs", "remember_round"), ("churn", "house.mesh"), ("frames", "frames"),
     ("diff", "run.db"), ("gate", SCRIPT_KEY)],
)
def test_each_command_writes_one_page_that_reads_without_its_script(played, command, words):
    records = [played.record] * (2 if command == "diff" else 1)
    played.track(command, *records, "-o", f"{command}.html", status=int(command == "gate"))
    page = Page((played.path / f"{command}.html").read_text())
    assert words in page.text
    assert page.tags.count("script") == 2 and not {"img", "b"} & set(page.tags)
    assert all(address.startswith(("#", "data:")) for address in page.addresses)
    assert "<img" not in (played.path / f"{command}.html").read_text()


def test_a_report_has_every_view_and_other_formats_have_none(played):
    page = Page(played.track("report", played.record, "--format", "html").stdout)
    views = ["findings", "timeline", "flames", "lifecycle", "sites", "objects"]
    assert [address[1:] for address in page.addresses if address[1:] in views] == views
    assert set(played.report()) & set(views) == {"findings"}


def test_without_graphviz_the_page_says_so_and_has_the_holders(played):
    result = played.track("report", played.record, "--format", "html", env={"PATH": "/nowhere"})
    page = Page(result.stdout)
    assert "Graphviz was not installed" in page.text
    assert "class='tree" in result.stdout and "class='graph'" not in result.stdout


@pytest.mark.parametrize("command", ["report", "stairs", "frames"])
def test_charts_stand_alone(played, command):
    played.track(command, played.record, "-o", f"{command}.svg")
    image = ElementTree.parse(played.path / f"{command}.svg").getroot()
    assert image.tag == "{http://www.w3.org/2000/svg}svg"
    assert command == "frames" or "remember_round" in "".join(image.itertext())


def test_png_needs_a_converter_and_says_which(played):
    played.track("report", played.record, "-o", "chart.png")
    image = (played.path / "chart.png").read_bytes()
    assert image.startswith(b"\x89PNG")
    failed = played.track("report", played.record, "-o", "chart.png", env={"PATH": "/x"}, status=2)
    assert "librsvg2-bin" in failed.stderr
    assert (played.path / "chart.png").read_bytes() == image


def test_slow_work_shows_progress_on_a_terminal_and_takes_it_away(played, tmp_path):
    slow_dot = tmp_path / "dot"
    slow_dot.write_text(f"#!{sys.executable}\nopen('gate', 'rb', 0).read(1)\n")
    slow_dot.chmod(0o755)
    os.mkfifo(tmp_path / "gate")
    gate = os.open(tmp_path / "gate", os.O_RDWR)
    ours, theirs = pty.openpty()
    environment = {**os.environ, "PATH": str(tmp_path), "TERM": "xterm"}
    with subprocess.Popen([TRACK, "report", played.record, "-o", "slow.html"], cwd=tmp_path,
                          stderr=theirs, env=environment):
        shown = b""
        while b"s: writing slow.html" not in shown:
            shown += os.read(ours, 1000)
        os.write(gate, b"go on" * 10)
    while not shown.endswith(b"\r\033[K"):
        shown += os.read(ours, 1000)
    assert b"\n" not in shown
    for file in (gate, ours, theirs):
        os.close(file)


def test_findings_whose_signatures_look_alike_have_links_of_their_own(work, play):
    records = [play("sound 1", output=f"{name}.db", env={"TYPE": name}) for name in "木水"]
    page = work.track("gate", *records, "--wrapper", "*", "--format", "html", status=1).stdout
    assert len(set(re.findall("id='(finding-[^']*)'", page))) == 2


def test_the_timeline_opens_on_the_users_program_and_not_on_a_larger_shell(work, scripted_game):
    script = 'bash -c "x=\\$(seq 30000); :"; "$0" idle 2; :'
    work.run("bash", "-c", script, scripted_game)
    page = work.track("report", work.record, "--format", "html").stdout
    first, *others = re.findall(r"<h2>Process \d+: ([^ <]*)", page)
    assert first == str(scripted_game) and "bash" in others
