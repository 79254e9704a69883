"""Installed from a clone, the tarball or the .deb, libtrack serves outside projects on its own."""

import os
import re
import shlex
import shutil

import pytest

from harness import BUILD, PROGRAMS, ROOT, line_of

EXAMPLE = ROOT / "examples" / "refcount.c"
PROJECT = PROGRAMS / "install"
BUILD_FOLDER = BUILD.relative_to(ROOT)
SETTINGS_OF_OUTER_MAKE = ["MAKEFLAGS", "MFLAGS", "PREFIX", "DESTDIR"]


def contents(tree):
    files = (path.relative_to(tree) for path in tree.rglob("*") if path.is_file())
    return {
        file: (os.access(tree / file, os.X_OK), (tree / file).read_bytes())
        for file in files
        if file.parts[0] not in (".git", BUILD_FOLDER.parts[0])
    }


def clone(work):
    """By way of a new repository, so that changes are tested before they are committed."""
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    origin = [*git, f"--git-dir={work.path}/origin.git", f"--work-tree={ROOT}", "-C", ROOT]
    work.execute(*git, "init", "--bare", "origin.git")
    work.execute(*origin, "add", "--all")
    work.execute(*origin, "commit", "--no-gpg-sign", "--no-verify", "--message", "Sources")
    work.execute(*git, "clone", f"file://{work.path}/origin.git", "clone")
    return work.path / "clone"


def lend_objects(tree):
    """Spares compiling the same sources again. A source or header that is missing still fails."""
    for folder in ("gen", "obj", "inside"):
        copy = tree / BUILD_FOLDER / folder
        shutil.copytree(BUILD / folder, copy, symlinks=True, copy_function=shutil.copy)


def install_three_ways(work):
    prefixes = [work.path / "from clone", work.path / "from tarball"]
    cloned = clone(work)
    lend_objects(cloned)
    work.execute("make", "-C", cloned, "install", "dist", f"PREFIX={prefixes[0]}")

    (tarball,) = (cloned / BUILD_FOLDER).glob("*.tar.gz")
    packed_by_git = tarball.read_bytes()
    work.execute("tar", "-xf", tarball)
    unpacked = work.path / tarball.name.removesuffix(".tar.gz")
    assert contents(unpacked) == contents(cloned)
    shutil.rmtree(cloned)
    lend_objects(unpacked)
    work.execute("make", "-C", unpacked, "install", "dist", f"PREFIX={prefixes[1]}")
    assert (unpacked / BUILD_FOLDER / tarball.name).read_bytes() == packed_by_git

    if shutil.which("dpkg-deb"):
        work.execute("make", "-C", unpacked, "deb")
        (package,) = (unpacked / BUILD_FOLDER).glob("*.deb")
        assert "libsqlite3" in work.execute("dpkg-deb", "--field", package, "Depends").stdout
        work.execute("dpkg-deb", "--extract", package, "deb")
        prefixes.append(work.path / "deb" / "usr")
    shutil.rmtree(unpacked)
    return prefixes


def gate_c_project(work, prefix):
    env = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "PATH": f"{prefix}/bin:/usr/bin:/bin"}
    moved = []
    if prefix.name == "usr":
        moved, env["LD_LIBRARY_PATH"] = ["--define-prefix"], f"{prefix}/lib"
    flags = work.execute("pkg-config", *moved, "--cflags", "--libs", "track", env=env).stdout
    work.execute("cc", "-g", EXAMPLE, *shlex.split(flags), "-o", "game")
    work.execute("track", "run", "-o", "run.db", "--", "./game", env=env)
    assert "entity_spawn" in work.execute("track", "gate", "run.db", env=env, status=1).stdout
    work.execute("track", "gate", "--", "./game", "fixed", env=env)

    version = work.execute("pkg-config", "--modversion", "track", env=env).stdout
    assert version in work.execute("track", "--version", env=env).stdout


def gate_cpp_project(work, prefix):
    out = work.path / "out"
    shutil.rmtree(out, ignore_errors=True)
    settings = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_BUILD_TYPE=Debug"]
    work.execute("cmake", PROJECT, "-B", out, *settings)
    work.execute("cmake", "--build", out)
    said = work.execute("ctest", "--test-dir", out, "--output-on-failure", status=8).stdout
    passed = set(re.findall(r"#\d+: (\S+) \.+ +Passed", said))
    assert passed == {"clean", "forgiven"}
    assert said.count(f"game.cpp:{line_of('install/game.cpp', 'the leak')}") >= 2
    assert len(list(out.glob("track/*.db"))) == 5
    gated_ctest = [prefix / "bin" / "track", "gate", "--", "ctest", "--test-dir", out, "-R"]
    work.execute(*gated_ctest, "clean|forgiven")
    work.execute(*gated_ctest, "^leaky", status=1)


@pytest.mark.skipif(bool(os.environ.get("SANITIZE")), reason="such a build is never installed")
def test_outside_projects_are_gated_once_the_sources_are_gone(work, monkeypatch):
    monkeypatch.setenv("BUILD", str(BUILD_FOLDER))
    for name in SETTINGS_OF_OUTER_MAKE:
        monkeypatch.delenv(name, raising=False)
    for prefix in install_three_ways(work):
        for path in prefix.rglob("*"):  # links too must lead somewhere
            assert path.is_dir() or bytes(BUILD / "bin") not in path.read_bytes()
        assert bytes(BUILD / "lib") not in (prefix / "bin" / "track").read_bytes()
        gate_c_project(work, prefix)
        gate_cpp_project(work, prefix)
