import pytest


@pytest.fixture
def folder(tmp_path):
    """An empty workspace."""
    workspace = tmp_path / "workspace"
    workspace.mkdir()
    return workspace
