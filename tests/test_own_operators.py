"""A replaced operator new that cannot be followed is a gap if it carves blocks from an arena."""

import pytest

from harness import LINK_SHARED

SOURCE = "kinds/own_operators.cpp"
ARENAS = ["static_arena", "mapped_arena", "heap_arena", "small_arena", "by_pointer<static_arena>",
          "by_pointer<heap_arena>", "set_late<static_arena>", "set_late<heap_arena>"]
HARMLESS = ["malloc", "handler_loop", "with_header", "aligned", "by_pointer<malloc>", "annotated",
            "by_pointer<annotated>", "set_late<malloc>"]
BUILDS = [("g++", "-O0"), ("clang++", "-O2"), ("g++", "-O2"), ("clang++", "-O0")]


def gaps(work, *command):
    work.run(*command)
    return [message for (message,) in work.sql("SELECT message FROM remark WHERE is_gap")]


def check(work, program, way, owner):
    found = gaps(work, program)
    assert [f"operator new of {owner} " in gap for gap in found] == [True] * (way in ARENAS), found


# Each way is built twice: by both compilers, with and without optimization.
@pytest.mark.parametrize(
    "way, compiler, level",
    [(way, *BUILDS[i % 2 * 2 + k]) for i, way in enumerate(ARENAS + HARMLESS) for k in (0, 1)],
)
def test_in_the_program(work, way, compiler, level):
    flags = [f"-DWAY={way}", level] + ["-DOUT_OF_LINE"] * way.startswith("set_late")
    program = work.build(SOURCE, *flags, *LINK_SHARED, compiler=compiler)
    if level == "-O0":  # optimized, its operator delete is empty, and the calls may be gone
        assert not gaps(work, program)
        assert way not in ARENAS or work.live("main") == (1, 100)
    else:
        check(work, program, way, program)


@pytest.mark.parametrize("way", ["static_arena", "set_late<heap_arena>", "by_pointer<malloc>"])
def test_in_a_library(work, way):
    flags = ["-DLIBRARY", f"-DWAY={way}", "-shared", "-fPIC", "-s", *LINK_SHARED]
    library = work.build(SOURCE, *flags, output="libnew.so")
    check(work, work.build(SOURCE, "-DUSER", library, *LINK_SHARED), way, library)


@pytest.mark.parametrize(
    "way, flags",
    [
        ("static_arena", ["-DWAY=static_arena", "-static-libstdc++"]),
        ("runtime", ["-static-libstdc++"]),
        ("uncalled", ["-DWAY=by_pointer<malloc>", "-DNEVER_CALLED"]),
    ],
)
def test_without_an_exported_symbol_or_a_call(work, way, flags):
    program = work.build(SOURCE, *flags, *LINK_SHARED)
    check(work, program, way, program)


@pytest.mark.parametrize("way", ["static_arena", "malloc", "annotated"])
def test_the_arena_of_one_class_is_a_note(work, way):
    assert not gaps(work, work.build(SOURCE, f"-DCLASS_WAY={way}", *LINK_SHARED))
    notes = " ".join(work.report()["run"]["notes"])
    assert ("Particle::operator new" in notes) == (way in ARENAS)
