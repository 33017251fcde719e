import gc
import os

import pytest

from tests.mock_provider import MockProvider

gc.set_threshold(50_000)  # or it keeps searching numba's and pandas' modules for garbage


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """Compiled solvers stay out of the user's cache."""
    os.environ["LAB_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Each test works in an empty folder with an awkward name, and sees none of the user's keys."""
    folder = tmp_path / "wörk {space}"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_BASE_URL")):
            monkeypatch.delenv(name)
    return folder


@pytest.fixture
def provider(workspace, monkeypatch):
    """A scripted provider on loopback, which params/models.yaml names as the model `mock`."""
    monkeypatch.setattr("lab.llm.endpoint.FIRST_WAIT_S", 0.001)
    with MockProvider(workspace, monkeypatch) as mock:
        yield mock
