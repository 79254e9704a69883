"""What `make install` puts where, and `make uninstall`."""

from harness import BUILD, ROOT


def make(work, *arguments):
    work.execute("make", "-C", ROOT, f"BUILD={BUILD.relative_to(ROOT)}", *arguments)


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def test_destdir_stages_the_files_and_uninstall_removes_them(work):
    stage = work.path / "stage"
    places = ["PREFIX=/opt/track", f"DESTDIR={stage}"]
    make(work, "install", *places)
    staged = stage / "opt" / "track"
    assert files_under(staged) >= {
        "bin/track",
        "include/track.h",
        "include/track.hpp",
        "lib/cmake/track/track-config.cmake",
        "lib/libtrack.a",
        "lib/libtrack.so.0",
        "lib/libtrack.so",
        "lib/pkgconfig/track.pc",
        "lib/track/libtrack-recorder.so",
    }
    assert "prefix=/opt/track\n" in (staged / "lib" / "pkgconfig" / "track.pc").read_text()
    for library in ("libtrack.a", "libtrack.so"):
        contents = (staged / "lib" / library).read_bytes()
        assert b"/opt/track/bin/track" in contents
        assert bytes(BUILD / "bin" / "track") not in contents
    make(work, "uninstall", *places)
    assert files_under(stage) == set()
