"""The public headers suit strict C99 and C++11, and disabled annotations leave nothing behind."""

import re

import pytest

from harness import BUILD, HEADERS, LINK_SHARED, PROGRAMS, ROOT

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wconversion", "-Wundef", "-Werror"]
C = [["gcc", "-std=c99"], ["clang", "-std=c99"]]
CXX = [["g++", "-std=c++11"], ["clang++", "-std=c++11"]]
ANNOTATIONS = PROGRAMS / "library" / "every_annotation.c"
ARGUMENTS = ANNOTATIONS.read_text().count("name()")
LSAN_STAND_INS = {"__lsan_disable", "__lsan_enable", "__lsan_ignore_object",
                  "__lsan_do_leak_check", "__lsan_do_recoverable_leak_check",
                  "__lsan_register_root_region", "__lsan_unregister_root_region"}


def first(words):
    return words[0]


def build(work, compiler, source, *flags):
    language = "c++" if "++" in compiler[0] else "c"
    work.execute(*compiler, *STRICT, "-x", language, source, "-o", "program", *flags)


@pytest.mark.parametrize("compiler", C + CXX, ids=first)
def test_each_argument_is_evaluated_once(work, compiler):
    build(work, compiler, ANNOTATIONS, "-O2", *LINK_SHARED)
    assert work.execute("./program").stdout == f"{ARGUMENTS}\n"


@pytest.mark.parametrize("compiler", C + CXX, ids=first)
def test_disabled_annotations_evaluate_nothing_and_need_no_library(work, compiler):
    build(work, compiler, ANNOTATIONS, "-O0", "-DTRACK_DISABLE", *HEADERS)
    assert work.execute("./program").stdout == "0\n"
    names = set(re.findall(r"track_[a-z_]+", work.execute("nm", "-C", "program").stdout))
    assert names == {f"track_{n}" for n in ("malloc", "calloc", "realloc", "aligned_alloc", "free")}


@pytest.mark.parametrize("mode", ["-DTRACK_DISABLE", "-UTRACK_DISABLE"])
@pytest.mark.parametrize("call", ["track_mark(1.5)", "track_unref(0)", "track_destroy(0, 0)"])
def test_arguments_are_type_checked(work, mode, call):
    program = f"#include <track.h>\nvoid f(void) {{ {call}; }}"
    work.execute("gcc", "-fsyntax-only", mode, *HEADERS, "-xc", "-", input=program, status=1)


@pytest.mark.parametrize("compiler, mode", zip(CXX, ["-DTRACK_DISABLE", "-O1"]))
def test_cpp_handles_release_themselves(work, compiler, mode):
    build(work, compiler, PROGRAMS / "library" / "raii.cpp", mode, *LINK_SHARED)
    work.execute("./program")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_disabled_id_is_no_owner(work, compiler):
    program = """#include <track.h>
    int main(void) {
        track_table *table = track_table_new(&(track_table_desc){sizeof(track_table_desc)});
        track_handle handle = track_adopt(table, NULL, NULL, 0);
        return track_bind(handle, track_id("Entity", 1)) != TRACK_INVALID_ARGUMENT ||
               track_bind(handle, (track_id)("Entity", 1)) != TRACK_OK ||
               track_release_owner((track_id)("Entity", 2)) != 0;
    }"""
    flags = ["-O1", "-DTRACK_DISABLE", "-xc", "-", *LINK_SHARED]
    built = work.execute(compiler, *flags, input=program)
    assert built.stderr.count("name an owner with") == 1
    work.execute("./a.out")


def test_the_library_exports_just_what_the_header_declares_and_needs_only_libc(work):
    header = (ROOT / "libtrack" / "include" / "track.h").read_text()
    declared = set(re.findall(r"^TRACK_API_ [^(;]*\b(track_\w+)[(;]", header, re.MULTILINE))
    library = BUILD / "lib" / "libtrack.so"
    exported = work.execute("nm", "-D", "--defined-only", library).stdout
    assert set(re.findall(r" (\w+)@@TRACK_", exported)) == declared | LSAN_STAND_INS
    dynamic = work.execute("readelf", "-d", library).stdout
    assert "[libtrack.so.0]" in dynamic
    assert all(re.match(r"libc\.|ld-", n) for n in re.findall(r"NEEDED.*\[(.*)\]", dynamic))


def test_the_static_library_keeps_to_its_prefixes(work):
    defined = work.execute("nm", "-g", "--defined-only", BUILD / "lib" / "libtrack.a").stdout
    names = set(re.findall(r"^\w+ \w (\S+)$", defined, re.MULTILINE)) - LSAN_STAND_INS
    assert names and all(name.startswith(("track_", "trk_")) for name in names)
