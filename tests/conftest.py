"""Fixtures shared by the end-to-end tests."""

import pytest

from harness import Workspace


@pytest.fixture
def work(tmp_path):
    """A scratch folder in which to build, record and report."""
    return Workspace(tmp_path)
