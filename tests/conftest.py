import gc
import os
import sys
from pathlib import Path

import pytest

from tests.mock_provider import MockProvider

gc.set_threshold(50_000)  # or it keeps searching numba's and pandas' modules for garbage
# The workers fill every core already, and these libraries' threads spin while they wait.
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
STUBS = str(Path(__file__).with_name("stubs"))
sys.path.insert(0, STUBS)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [STUBS, os.environ.get("PYTHONPATH")]))


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """Compiled solvers stay out of the user's cache, in one that this run's workers share."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    os.environ["LAB_CACHE_DIR"] = str(shared / "cache")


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
