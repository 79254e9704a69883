"""The types and fields that the collector finds for heap blocks, as the record has them."""

import random
import re
import shutil
from collections import Counter

import pytest

from harness import LINK_SHARED, line_of

COMPILERS = {"gcc": ("cc", "c++"), "clang": ("clang", "clang++")}
BUILDS = [("gcc", "-O0"), ("gcc", "-O2"), ("clang", "-O0"), ("clang", "-O2")]


class Snapshot:
    """The groups of one snapshot, by the names of the fields that lead to them."""

    def __init__(self, work, moment="exit"):
        ((self.id, self.bytes, self.explained),) = work.sql(
            "SELECT max(id), bytes, explained_bytes FROM heap_snapshot WHERE moment = ?", moment)
        self.work = work
        self.fields = self.rows("id, holder, root, name, grip, retained_bytes", "heap_field")
        self.groups = self.rows("id, field, type, is_storage, count", "heap_group")
        self.objects = Counter()
        for field, type_name, is_storage, count in self.groups.values():
            if count and not is_storage:
                self.objects[self.path(field), type_name] += count

    def rows(self, columns, table):
        query = f"SELECT {columns} FROM {table} WHERE snapshot = ?"
        return {row[0]: row[1:] for row in self.work.sql(query, self.id)}

    def path(self, field):
        holder, root, name, grip, _ = self.fields[field]
        if root:
            return name if root in ("global", "local") else f"({root})"
        step = ".?" if name is None else name
        return self.path(self.groups[holder][0]) + step + (" (weak)" if grip == "weak" else "")

    def holders(self, type_name):
        return {path: count for (path, held), count in self.objects.items() if held == type_name}

    def retained(self, path):
        return sum(row[-1] for field, row in self.fields.items() if self.path(field) == path)

    def shares(self, condition):
        query = f"SELECT field, held FROM heap_share WHERE snapshot = ? AND {condition}"
        return {(self.path(field), self.groups[held][1])
                for field, held in self.work.sql(query, self.id)}


def record(work, source, compiler, *flags):
    command = COMPILERS[compiler][source.endswith(".cpp")]
    standard = ["-std=c++17"] if source.endswith(".cpp") else []
    work.run(work.build(f"owners/{source}", *standard, *flags, compiler=command))
    return Snapshot(work)


LIBRARY_PATHS = {
    1: ("vector[]", 100), 3: ("list[]", 100), 4: ("forward_list[]", 100), 5: ("map[]", 100),
    6: ("set[]", 100), 7: ("topics[][].handler.bar", 100), 8: ("optional", 1), 9: ("variant", 1),
    10: ("unique", 1), 11: ("adopted", 1), 12: ("array[]", 1), 13: ("pair.second", 1),
    14: ("tuple", 1), 15: ("small.item", 1), 16: ("any", 1), 17: ("by_key[].key", 1),
    18: ("ref", 1), 20: ("shapes[].outline", 100), 21: ("shapes[].fill", 100), 23: ("raw", 1),
}


def check_library(heap):
    for number, (path, count) in LIBRARY_PATHS.items():
        assert heap.holders(f"Item<{number}>") == {f"holders()::all.{path}": count}
    assert heap.holders("game::Square") == {"holders()::all.shapes[]": 100}
    assert heap.holders("Item<22>[]") == {"holders()::all.items": 1}
    assert heap.holders("Item<25>[]") == {"holders()::all.raw_items": 1}
    assert heap.holders("game::Node") == {"holders()::all.scene.children[]": 2,
                                          "holders()::all.scene.children[].children[]": 12}
    assert heap.holders("Item<24>") == {"expired (weak)": 1}
    assert heap.holders("Item<26>") == {"lasting[]": 1}
    lambdas = {row[1] for row in heap.groups.values() if (row[1] or "").startswith("lambda")}
    assert lambdas == {f"lambda at library.cpp:{line_of('owners/library.cpp', marker)}"
                       for marker in ("LARGE", "SMALL")}

    assert heap.holders("Item<2>") == {"holders()::all.deque[]": 99, "b_second_owner": 1}
    assert heap.shares("owns") == {("holders()::all.deque[]", "Item<2>")}
    assert {path for path, _ in heap.shares("NOT owns")} >= {"a_weak (weak)", "a_raw"}
    assert heap.retained("b_second_owner") == 0
    assert 100 * 1003 < heap.retained("holders()::all.list[]") / 2 < 100 * 1100  # nodes, then items


@pytest.mark.parametrize("compiler, level", BUILDS)
def test_paths_lead_through_the_standard_library(work, compiler, level):
    check_library(record(work, "library.cpp", compiler, level))


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_paths_lead_through_libcxx(work, level):
    trial = work.execute("clang++", "-stdlib=libc++", "-xc++", "-fsyntax-only", "-", status=None,
                         input="#include <any>")
    if trial.returncode:
        pytest.skip("Debian's libc++-dev cannot be installed beside libunwind-dev")
    check_library(record(work, "library.cpp", "clang", level, "-stdlib=libc++"))


def check_structs(heap):
    assert heap.holders("mesh") == {"game.meshes": 1, "game.meshes.next": 99}
    assert heap.holders("Vertex[]") == {"game.meshes.vertices": 1, "game.meshes.next.vertices": 99}
    assert heap.holders("entry") == {"game.table[]": 16, "game.table[].next": 84}
    assert heap.holders("sound") == {"game.table[].value": 16, "game.table[].next.value": 84,
                                     "game.value.as.sound": 1}
    assert sum(heap.holders("sprite").values()) == 100
    assert heap.holders("voice") == {"game.ring.head.next": 1, "game.ring.head.next.next": 99}
    assert heap.retained("game.ring.head.next") == 100 * 16
    assert heap.holders("packet") == {"game.packet": 1}
    assert heap.objects["game.hidden", None] == 1
    assert heap.objects["game.buffer", "char[]"] == 1
    assert not heap.holders("object") and not heap.holders("link")
    assert not heap.holders("header[]")
    assert heap.bytes - heap.explained <= 5 + 6  # what the closure has captured


@pytest.mark.parametrize("compiler, level", BUILDS)
def test_pointers_carry_the_types_of_c(work, compiler, level):
    check_structs(record(work, "structs.c", compiler, level))
    assert b"a secret" not in work.record.read_bytes()


@pytest.mark.parametrize("flags", ["-gdwarf-4", "-gz", "-gsplit-dwarf", "-flto", "-no-pie",
                                   "-gdwarf-4 -fdebug-types-section"])
def test_each_form_of_debug_information_gives_the_same(work, flags):
    check_structs(record(work, "structs.c", "gcc", *flags.split()))


def test_a_separate_debug_file_gives_types_and_a_stripped_program_none(work):
    program = work.build("owners/structs.c")
    work.execute("objcopy", "--only-keep-debug", program, "structs.debug")
    work.execute("objcopy", "--strip-all", "--add-gnu-debuglink=structs.debug", program)
    work.run(program)
    check_structs(Snapshot(work))
    (work.path / "structs.debug").unlink()
    work.run(program)
    assert work.sql("SELECT has_types FROM heap_snapshot") == [(0,)]
    assert work.sql("SELECT DISTINCT type FROM heap_group") == [(None,)]


@pytest.mark.parametrize("compiler, level", [("gcc", "-O2"), ("clang", "-O0")])
def test_only_cycles_that_nothing_owns_are_called_cycles(work, compiler, level):
    heap = record(work, "cycles.cpp", compiler, level)
    assert {path for path, _ in heap.shares("closes_cycle")} == {
        "(cycle).children[].parent", "(cycle).on_click.button", "(cycle).self"}
    assert heap.holders("Ring") == {"ring": 1, "ring.next": 1}
    assert not any(path.startswith("registry") for path, _ in heap.objects)
    lost = heap.objects["(lost)", "Forgotten" if level == "-O2" else None]
    assert lost >= 19  # a register may still have the last


def section(work, program, name):
    """Its offset in the file, and its size."""
    table = work.execute("readelf", "-SW", program).stdout
    found = re.search(rf"{re.escape(name)} +\w+ +\w+ (\w+) (\w+)", table)
    return int(found[1], 16), int(found[2], 16)


def test_damaged_debug_information_gives_a_note_and_no_crash(work):
    sound = work.build("owners/cycles.cpp")
    damaged = shutil.copy(sound, work.path / "damaged")
    chance = random.Random(1)
    for name, changes in [(".debug_info", 30), (".debug_info", 3000), (".debug_abbrev", 20)] * 3:
        start, size = section(work, sound, name)
        content = bytearray(sound.read_bytes())
        for _ in range(changes):
            content[start + chance.randrange(size)] = chance.randrange(256)
        damaged.write_bytes(content)
        work.run(damaged)
        assert work.sql("SELECT complete FROM runs") == [(1,)] and Snapshot(work).objects
    start, size = section(work, sound, ".debug_info")
    content = bytearray(sound.read_bytes())
    content[start + 200:start + size] = b"\xfe" * (size - 200)
    damaged.write_bytes(content)
    work.run(damaged)
    assert "is damaged" in work.track("report", work.record).stdout


@pytest.fixture
def moments(built):
    return built("owners/moments.cpp", *LINK_SHARED)


def test_snapshots_come_before_teardown_and_interrupt_no_thread(work, moments):
    work.run(moments, "cycles", 30)
    taken = work.sql("SELECT moment, mark, epoch FROM heap_snapshot WHERE moment <> 'growth'")
    assert taken == [("mark", "loaded", 0),
                     *(("mark", "menu", epoch) for epoch in (1, 2, 3, 4, 6, 9, 13, 19, 28)),
                     ("exit", None, 31)]
    holders = Snapshot(work).holders("Level")
    assert holders.pop("levels()::all[]") == 30 and sum(holders.values()) == 1
    assert work.sql("SELECT count(*) FROM scan") == [(1,)]


def test_a_run_without_marks_has_snapshots_as_its_heap_grows(work, moments):
    work.run(moments, "nothing", 100)
    assert Snapshot(work, "growth").holders("Level")["levels()::all[]"] > 50


def test_frames_have_snapshots_only_while_the_heap_grows(work, moments):
    work.run(moments, "frames", 20000)
    assert 3 <= work.sql("SELECT count(*) FROM heap_snapshot WHERE moment = 'growth'")[0][0] <= 6


def test_the_record_keeps_the_first_and_the_latest_snapshots(work, moments):
    work.run(moments, "cycles", 40, flags=["--scan", "marks"], status=None)
    epochs = [epoch for (epoch,) in work.sql("SELECT epoch FROM heap_snapshot WHERE mark NOT NULL")]
    assert epochs == [0, 1, *range(27, 41)]
    assert work.sql("SELECT count(DISTINCT snapshot) FROM heap_group") == [(17,)]
