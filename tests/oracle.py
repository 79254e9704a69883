"""Compares a record's stacks with those that programs/recorder/oracle.c wrote to `stacks`."""

import json


def assert_stacks_equal_oracles(work):
    offsets = dict(work.sql("SELECT id, offset FROM address"))
    rows = work.sql(
        "SELECT addresses FROM site JOIN stack ON stack.id = stack"
        " WHERE space = 'heap' AND process = (SELECT max(id) FROM process)"
    )
    recorded = {tuple(offsets[address] for address in json.loads(row)) for (row,) in rows}
    lines = (work.path / "stacks").read_text().splitlines()
    known = set(offsets.values())

    def call_at(offset):
        """libunwind's are one less where a signal came, and everywhere on aarch64."""
        return offset if offset in known else offset + 1

    expected = {tuple(call_at(int(word)) for word in line.split()) for line in lines}
    assert len(expected) > 100
    assert recorded == expected, (sorted(recorded - expected)[:3], sorted(expected - recorded)[:3])
