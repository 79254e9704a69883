"""The folders of the collector and of the command build on each other in one direction."""

import re
from graphlib import TopologicalSorter

import pytest

from harness import BUILD, ROOT


def build_order(top, group="."):
    """Of the folders in top/group. Raises CycleError, naming them, if there is no such order."""
    base = ROOT / top / group
    uses = {}
    for path in base.glob("*/**/*.[ch]"):
        own = path.relative_to(base).parts[0]
        included = [ROOT / top / name
                    for name in re.findall(r'^#include "(\w+/.*)"', path.read_text(), re.M)]
        folders = {header.relative_to(base).parts[0] for header in included
                   if base in header.parent.parents and header.parent.exists()}
        uses.setdefault(own, set()).update(folders - {own})
    return list(TopologicalSorter(uses).static_order())


def test_report_is_built_up_from_its_input_to_its_commands():
    order = build_order("report")
    assert order[:3] == ["input", "core", "config"]
    assert order[-3:] == ["analyses", "finders", "commands"]


@pytest.mark.parametrize("group", ["config", "analyses", "finders", "commands"])
def test_no_folder_of_a_group_depends_on_itself_through_others(group):
    assert len(build_order("report", group)) > 1


def test_the_collector_is_built_up_from_its_base_to_its_launcher():
    order = build_order("collector")
    assert order.index("blocks") < order.index("objects")
    assert order[0] in ("base", "include") and order[-3:] == ["transport", "session", "launch"]
    assert order.index("graph") < order.index("passes") < order.index("ownership")
    assert order.index("objects") < order.index("probes") < order.index("ownership")


def compile_with_line(work, source, header, list_name, line):
    """Compiles `source` as the build does, as if a list in `header` began with one more line."""
    text, count = re.subn(rf"#define {list_name}\(X\)", rf"\g<0> {line}",
                          (ROOT / header).read_text())
    assert count == 1
    changed = work.path / "changed.h"  # its include guard keeps the real one out
    changed.write_text(text)
    rule = f"trial: ; $(CC) $(call folder_flags,{source}) -fsyntax-only -include {changed} {source}"
    return work.execute("make", "-sC", ROOT, f"BUILD={BUILD}", "WERROR=", "--eval", rule, "trial",
                        status=None)


@pytest.mark.parametrize("list_name, source", [
    ("WIRE_PROCESS_KINDS", "collector/processes/dispatch.c"),
    ("WIRE_OBJECT_KINDS", "collector/objects/objects.c"),
    ("WIRE_PROPERTY_KINDS", "collector/objects/properties.c"),
])
def test_an_event_without_a_handler_does_not_build(work, list_name, source):
    header = "libtrack/wire/kinds.h"
    assert compile_with_line(work, source, header, list_name, "").returncode == 0
    result = compile_with_line(work, source, header, list_name, "X(TRIAL, 250, 1, 0)")
    assert result.returncode != 0 and "WIRE_TRIAL" in result.stderr


def test_a_kind_of_finding_without_its_whole_row_does_not_build(work):
    where = "report/core/kinds.c", "report/core/kinds.h", "KINDS"
    whole = 'X(TRIAL, "trial", NOTE, "calls", 0, "What it means", NULL)'
    assert compile_with_line(work, *where, whole).returncode == 0
    assert compile_with_line(work, *where, 'X(TRIAL, "trial")').returncode != 0
