"""The folders of the collector and of the command build on each other in one direction."""

import re
from graphlib import TopologicalSorter

from harness import ROOT


def build_order(top):
    """Raises CycleError, naming the folders, if there is no such order."""
    uses = {}
    folders = {path.name for path in (ROOT / top).iterdir()}
    for path in (ROOT / top).glob("*/*.[ch]"):
        own = path.parent.name
        included = re.findall(r'^#include "(\w+)/', path.read_text(), re.M)
        uses.setdefault(own, set()).update((set(included) - {own}) & folders)
    return list(TopologicalSorter(uses).static_order())


def test_no_folder_of_report_depends_on_itself_through_others():
    assert build_order("report")[:2] == ["input", "core"]


def test_the_collector_is_built_up_from_its_base_to_its_launcher():
    order = build_order("collector")
    assert order.index("blocks") < order.index("objects")
    assert order[0] in ("base", "include") and order[-3:] == ["transport", "session", "launch"]
    assert order.index("graph") < order.index("passes") < order.index("probes")
