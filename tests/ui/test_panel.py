"""Drives the panel of track watch in tmux."""

import re
import shlex
import time
from contextlib import contextmanager

import pytest

from harness import TRACK

PATIENCE_SECONDS = 20


class Terminal:
    def __init__(self, work, socket):
        self.work = work
        self.socket = socket

    def tmux(self, *arguments):
        options = ("-u", "-S", self.socket, "-f", "/dev/null")
        return self.work.execute("tmux", *options, *arguments).stdout

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def shows(self, pattern, *options):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not re.search(pattern, screen := self.screen(*options)):
            assert time.monotonic() < deadline, f"{pattern} is not on the screen:\n{screen}"
            time.sleep(0.05)
        return screen


@contextmanager
def watching(work, socket):
    terminal = Terminal(work, socket)
    watch = shlex.join(["env", "-u", "NO_COLOR", "LC_ALL=C.UTF-8", str(TRACK), "watch", "run.db"])
    terminal.tmux("new-session", "-d", "-x", "100", "-y", "24",
                  "sh", "-c", f"{watch}; echo status $?; read line")
    try:
        terminal.shows("running")
        yield terminal
    finally:
        terminal.tmux("kill-server")


@pytest.fixture
def panel(work, live_town):
    with watching(work, "tmux") as terminal:
        yield terminal


def test_a_key_takes_a_snapshot(work, panel, live_town):
    live_town.order("g")
    panel.press("m")
    panel.shows("Took a snapshot")
    assert work.json("why", "--at", "panel")["owners"]


def test_a_resource_shows_each_state_in_its_colour_and_its_holders(panel, live_town):
    panel.press("3")
    for order, state, colour in [("l", "loaded", 32), ("i", "idle", 31), ("r", "reused", 33),
                                 ("u", "released", 2)]:
        live_town.order(order)
        panel.shows(rf"[\[;]{colour}m(\x1b\[\d+m)* {state}\b.*theme\.ogg", "-e")
    live_town.order("g", "g")
    panel.press("/", "onerror", "Enter", "Enter")
    screen = panel.shows(r"2 references held by entity .*\\x1b\[31m.*\n +taken at remember_round")
    assert "</script><img src=x onerror=alert(1)>" in screen and "theme.ogg" not in screen
    panel.press("Escape")
    panel.shows("Enter holders")


def test_it_sorts_pauses_and_survives_a_resize_and_the_end(panel, live_town, work):
    live_town.order("g", "g", "g")
    panel.shows(r"12 KiB +3 +\+12 KiB +\+3 +remember_round \(town\.c:\d+\)")
    panel.press("Tab", "s", "s")
    panel.shows(r"by size\n.*\n.* texture\n")
    panel.press("s", "s")
    panel.shows(r"by name\n.*\n.* entity\n")

    panel.press("1", "p")
    panel.shows("paused")
    # Once a second panel has been refreshed twice, this one would have been too.
    with watching(work, "second") as second:
        for rounds in (4, 5):
            live_town.order("g")
            second.shows(rf"{4 * rounds} KiB +{rounds} .*remember_round")
    assert re.search(r"12 KiB +3 .*remember_round", panel.screen())
    panel.press("p")
    panel.shows(r"20 KiB +5 .*remember_round")

    panel.tmux("resize-window", "-x", "12", "-y", "3")
    panel.shows(r"\.\.\.")
    panel.tmux("resize-window", "-x", "120", "-y", "30")
    live_town.finish()
    panel.shows(r"^ finished (.*\n){29}.*q quit")
    panel.press("q")
    panel.shows("status 0")
