import pytest

from tests.conftest import ITEMS, changed
from tests.server.faces import TOKEN, listening


@pytest.fixture(scope="session")
def served_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "items.csv").write_text(ITEMS)
    return folder


@pytest.fixture(scope="session")
def served(served_folder, settings):
    """A real `serve --http`."""
    with listening(changed(settings, token=TOKEN), "serve", "--http", served_folder) as server:
        yield server
