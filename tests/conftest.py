"""Fixtures shared by the end-to-end tests."""

import pytest

from harness import LINK_SHARED, Workspace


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
