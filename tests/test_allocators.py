"""The program's own allocators: found by themselves, or named with --allocator."""

import pytest

from harness import LINK_SHARED, PROGRAMS, line_of

SLAB = ["--allocator", "slab_alloc:slab_free:64"]
OUT_OF_LINE = "-DARENA=__attribute__((noinline))"
JEMALLOC = ["-l:libjemalloc_pic.a", "-lstdc++", "-lm"]
TCMALLOC = ["-no-pie", "-l:libtcmalloc_minimal.a", "-lstdc++", "-lm"]
EXTENDED = ["-include", "jemalloc/jemalloc.h", "-DMALLOC(n)=mallocx(n,0)",
            "-DREALLOC(p,n)=rallocx(p,n,0)", "-DFREE(p)=dallocx(p,0)"]
PREFIXED = ["-include", "gperftools/tcmalloc.h", "-DMALLOC=tc_malloc", "-DREALLOC=tc_realloc",
            "-DFREE=tc_free"]
OWN_MALLOC = [PROGRAMS / "allocators/own_malloc.c", "-fno-builtin"]


def judge(work, *command, flags=()):
    """The errors and warnings as (kind, line, bytes), and the gaps."""
    work.run(*command, flags=flags)
    report = work.report()
    found = [(f["kind"], f["site"]["line"], f["bytes"])
             for f in report["findings"] if f["severity"] != "note"]
    return sorted(found), report["run"]["gaps"]


def line(source, marker):
    return line_of(f"allocators/{source}", marker)


@pytest.mark.parametrize("compiler, flags", [
    ("g++", ["-O1", "-DARENA="]),
    ("clang++", ["-O0", "-DARENA="]),
    ("clang++", ["-O2", OUT_OF_LINE]),
    ("g++", ["-O1", *JEMALLOC]),
])
def test_meshes_of_an_own_operator_new(work, compiler, flags):
    program = work.build("allocators/meshes.cpp", *flags, *LINK_SHARED, compiler=compiler)
    assert judge(work, program) == ([("lost", line("meshes.cpp", "guilty"), 300 << 16)], [])
    assert work.sql("SELECT sum(live_bytes) FROM site WHERE space = 'mapping'")[0][0] in (None, 0)


@pytest.mark.parametrize("flags, reason", [
    (["-DARENA="], "was inlined into main"),
    ([OUT_OF_LINE, "-g0"], "a build with -g"),
    ([OUT_OF_LINE, "-s", "-rdynamic"], "stripped"),
    (["-s", *JEMALLOC], "stripped"),
])
def test_what_cannot_be_followed_in_full_is_a_gap(work, flags, reason):
    found, gaps = judge(work, work.build("allocators/meshes.cpp", *flags, *LINK_SHARED))
    assert not found
    assert any(reason in gap for gap in gaps), gaps


@pytest.mark.parametrize("flags", [
    JEMALLOC,
    EXTENDED + JEMALLOC,
    PREFIXED + TCMALLOC,
    OWN_MALLOC + ["-Wl,--no-as-needed", "-lstdc++"],  # which allocates as it is loaded
    OWN_MALLOC + ["-O0", "-DWRAPS"],
], ids=["jemalloc", "extended", "tcmalloc", "carving", "wrapping"])
def test_an_allocator_in_the_executable(work, monkeypatch, flags):
    program = work.build("allocators/user.c", *flags)
    assert judge(work, program) == ([], [])
    # Below 4 GiB, any number may happen to point into the large block.
    monkeypatch.setenv("TCMALLOC_SKIP_SBRK", "1")
    assert judge(work, program, "leak") == ([("lost", line("user.c", "guilty"), 40 * 200),
                                             ("lost", line("user.c", "/* large"), 1 << 20)], [])
    assert sum(site["total_count"] for site in work.sites("work")
               if site["space"] == "heap") == 4 * 50 * 3


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", ["-O0", "-DKEPT="]), ("clang", ["-DMAPPED"]), ("gcc", ["-DSTATIC"])])
def test_cells_of_a_slab(work, compiler, flags):
    program = work.build("allocators/slab.c", *flags, compiler=compiler)
    guilty = line("slab.c", "guilty")
    assert judge(work, program, "clean", flags=SLAB) == ([], [])
    assert judge(work, program, "leak", flags=SLAB) == ([("lost", guilty, 6400)], [])
    assert work.live("decode") == (100, 6400)
    assert judge(work, program, "threads", flags=SLAB) == ([("lost", guilty, 25600)], [])
    # Each child has a name.
    assert judge(work, program, "children", flags=SLAB) == (
        [("lost", line("slab.c", "/* child */"), 10 * (64 + 7))], [])
    assert "entity" in work.findings()[0]["type"]
    assert judge(work, program, "behind", flags=SLAB) == ([], [])


def test_cells_get_what_heap_blocks_get(work):
    program = work.build("allocators/slab.c")
    found, gaps = judge(work, program, "grow", flags=[*SLAB, "--cycle-on", "next_level"])
    assert [each[:2] for each in found] == [("stair-step", line("slab.c", "grows"))] and not gaps
    assert "entity" in work.findings()[0]["type"]
    found, gaps = judge(work, program, "twice", flags=SLAB)
    assert [each[:2] for each in found] == [("over-release", line("slab.c", "again"))] and not gaps
    assert judge(work, program, "fork", flags=SLAB) == (
        [("lost", line("slab.c", "guilty"), 6400)], [])


@pytest.mark.parametrize("flags", [[], ["-DCELLS_FIRST"]])
def test_the_pages_behind_the_cells(work, flags):
    program = work.build("allocators/slab.c", *flags)
    assert judge(work, program, "bulk", flags=SLAB) == ([], [])
    found, gaps = judge(work, program, "pages", flags=SLAB)
    assert [(kind, size) for kind, _, size in found] == [("lost", 256 * 64 + 16)] and not gaps


@pytest.mark.parametrize("way", ["unnamed", "reset"])
def test_calls_that_go_past_the_named_functions_are_a_gap(work, way):
    _, gaps = judge(work, work.build("allocators/slab.c"), way, flags=SLAB)
    assert len(gaps) == 1 and "a further function" in gaps[0]
    assert not work.findings()


@pytest.mark.parametrize("flags, option, reason", [
    (["-DKEPT=__attribute__((used))"], "slab_alloc:slab_free:64", "was inlined into"),
    ([], "slab_alloc:slab_fre:64", "no function slab_fre"),
    (["-s"], "slab_alloc:slab_free:64", "no function slab_alloc"),
])
def test_a_named_allocator_that_cannot_be_followed(work, flags, option, reason):
    program = work.build("allocators/slab.c", *flags)
    found, gaps = judge(work, program, "leak", flags=["--allocator", option])
    assert not found
    assert any(reason in gap for gap in gaps), gaps


def test_arguments_results_and_moves(work):
    flags = ["--allocator", "arena_alloc:arena_free@arg1:arg1",
             "--allocator", "arena_make@read64(arg0):arena_free@arg1:arg2 * arg3",
             "--allocator", "arena_resize:arena_resize@arg1:arg2"]
    assert judge(work, work.build("allocators/arena.c"), flags=flags) == (
        [("lost", line("arena.c", "guilty"), 1000)], [])
    assert work.live("main") == (10, 1000)
    assert sum(site["total_count"] for site in work.sites("load")) == 40


@pytest.mark.parametrize("option, message", [
    ("slab_alloc", "expected ALLOC:FREE"),
    (":slab_free", "name is missing"),
    ("a:b:arg0 +", "--allocator a:b:arg0 +: "),
    ("a:a", "needs a SIZE"),
])
def test_bad_options(work, option, message):
    result = work.run("true", flags=["--allocator", option], status=None)
    assert result.returncode and message in result.stderr
