"""`make install` gives what outside projects need, wherever the prefix is."""

import shlex

import pytest

from harness import BUILD, ROOT

EXAMPLE = ROOT / "examples" / "refcount.c"

CMAKE_PROJECT = f"""
cmake_minimum_required(VERSION 3.16)
project(game C)
find_package(track 0.1 REQUIRED)
add_executable(shared "{EXAMPLE}")
target_link_libraries(shared track::track)
add_executable(static "{EXAMPLE}")
target_link_libraries(static track::static)
"""


def make(work, *arguments):
    work.execute("make", "-C", ROOT, f"BUILD={BUILD.relative_to(ROOT)}", *arguments)


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


@pytest.fixture
def prefix(work):
    folder = work.path / "my tools"
    make(work, "install", f"PREFIX={folder}")
    return folder


def assert_recorded(work):
    assert [finding["count"] for finding in work.findings()] == [119]
    work.record.unlink()


def test_pkg_config_builds_a_program_that_the_installed_command_records(work, prefix):
    search = {"PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig")}
    flags = work.execute("pkg-config", "--cflags", "--libs", "track", env=search).stdout
    work.execute("cc", "-g", EXAMPLE, *shlex.split(flags), "-o", "game")
    work.execute(prefix / "bin" / "track", "run", "-o", work.record, "--", "./game")
    assert_recorded(work)


def test_cmake_finds_both_libraries_and_they_know_the_installed_command(work, prefix):
    (work.path / "CMakeLists.txt").write_text(CMAKE_PROJECT)
    work.execute("cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}")
    work.execute("cmake", "--build", "out")
    for program in ("out/shared", "out/static"):
        work.run(program)
        assert_recorded(work)
    for library in ("libtrack.a", "libtrack.so"):
        contents = (prefix / "lib" / library).read_bytes()
        assert bytes(prefix / "bin" / "track") in contents
        assert bytes(BUILD / "bin" / "track") not in contents


def test_destdir_stages_the_files_and_uninstall_removes_them(work):
    stage = work.path / "stage"
    places = ["PREFIX=/opt/track", f"DESTDIR={stage}"]
    make(work, "install", *places)
    staged = stage / "opt" / "track"
    assert files_under(staged) >= {
        "bin/track",
        "include/track.h",
        "include/track.hpp",
        "lib/libtrack.a",
        "lib/libtrack.so",
        "lib/pkgconfig/track.pc",
        "lib/track/libtrack-recorder.so",
    }
    assert "prefix=/opt/track\n" in (staged / "lib" / "pkgconfig" / "track.pc").read_text()
    make(work, "uninstall", *places)
    assert files_under(stage) == set()
