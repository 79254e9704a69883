"""The folders of report/ build on each other in one direction."""

import re
from graphlib import TopologicalSorter

from harness import ROOT


def test_no_folder_of_report_depends_on_itself_through_others():
    uses = {}
    for path in (ROOT / "report").glob("*/*.[ch]"):
        included = set(re.findall(r'^#include "(\w+)/', path.read_text(), re.M))
        uses.setdefault(path.parent.name, set()).update(included - {path.parent.name})
    order = list(TopologicalSorter(uses).static_order())  # raises CycleError, naming the folders
    assert order[:2] == ["input", "core"]
