"""Fixtures shared by the end-to-end tests."""

import functools
import os
import tempfile
from pathlib import Path

import pytest

from harness import LINK_SHARED, LINK_STATIC, LiveRun, Workspace


def pytest_collection_modifyitems(items):
    """ONE_IN=4 keeps every fourth test, for builds that are too slow to run them all."""
    items[:] = items[::int(os.environ.get("ONE_IN") or 1)]


@pytest.fixture
def work(tmp_path):
    """A scratch folder in which to build, record and report."""
    return Workspace(tmp_path)


@pytest.fixture(scope="session")
def scripted_game(tmp_path_factory):
    """tests/programs/gate/game.c, which does what its arguments say."""
    return Workspace(tmp_path_factory.mktemp("game")).build("gate/game.c", *LINK_SHARED)


@pytest.fixture
def play(work, scripted_game):
    """Records that program on a script such as "textures 3 exit 1", into `output`."""

    def record(script, output="run.db", status=0, **options):
        command = [scripted_game, *script.split()]
        work.track("run", "-q", "-o", output, "--", *command, status=status, **options)
        return work.path / output

    return record


@pytest.fixture(scope="session")
def town(tmp_path_factory):
    """tests/programs/views/town.c, which leaks in each round and has keys that look like markup."""
    return Workspace(tmp_path_factory.mktemp("town")).build("views/town.c", *LINK_SHARED)


@pytest.fixture
def live_town(work, town):
    """That program while it is being recorded into work.record."""
    with LiveRun(work, town) as run:
        yield run


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Compiles a test program once. Without flags, it is linked with libtrack.a."""

    @functools.cache
    def build(source, *flags):
        return Workspace(tmp_path_factory.mktemp("built")).build(source, *(flags or LINK_STATIC))

    return build


@pytest.fixture
def public_folder():
    """A folder that any user can write in."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


@pytest.fixture(scope="session")
def reference_scenarios(built):
    """tests/programs/references/scenarios.c, which runs the scenario that its argument names."""
    return built("references/scenarios.c")
