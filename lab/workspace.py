"""The workspace: the folder that holds notebooks/, params/ and artifacts/."""

import os
from pathlib import Path

from lab.files import write_file

BATCH = "LAB_BATCH"  # set in the kernels of `lab run`, where nobody is watching
THREADS = "LAB_THREADS"  # a sweep sets it, so that its cells do not each take every core
_PACKAGE = Path(__file__).parent
# A wheel carries the notebooks, params and examples in the package; a checkout, beside it.
STARTER = _PACKAGE / "starter" if (_PACKAGE / "starter").is_dir() else _PACKAGE.parent


def workspace() -> Path:
    """The current folder, or its parent for a kernel that Jupyter started in notebooks/."""
    folder = Path.cwd()
    return folder.parent if folder.name == "notebooks" else folder


def artifacts() -> Path:
    return workspace() / "artifacts"


def run_folders(top: Path | None = None) -> list[Path]:
    """Those under `top` (artifacts/), by name, whether or not they can be read."""
    return sorted((top or artifacts()).glob("[!.]*/"))


def cores() -> int:
    """How many cores this process should use."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get(THREADS) or allowed or 1)


def own_or_installed(name: str) -> Path:
    """A file or folder of the workspace, or else the one that came with the package."""
    return workspace() / name if (workspace() / name).exists() else STARTER / name


def locate(reference: str | Path) -> Path:
    """A path as typed: from the current folder, the workspace, or (for a run's id) artifacts/."""
    path = Path(os.path.expanduser(reference))  # noqa: PTH111 (Path raises for an unknown user)
    places = (path, workspace() / path, artifacts() / path)
    return next((place for place in places if os.path.exists(place)), path)  # noqa: PTH110


def init_workspace(folder: Path) -> list[Path]:
    """Copy in the notebooks and params that are not there yet, and return them."""
    added = []
    for source in sorted([*STARTER.glob("notebooks/*.ipynb"), *STARTER.glob("params/**/*.yaml")]):
        target = folder / source.relative_to(STARTER)
        if not target.exists():
            added.append(write_file(target, source.read_bytes()))
    if not (folder / ".gitignore").exists():
        write_file(folder / ".gitignore", "/artifacts/\n/Keys/\n.ipynb_checkpoints/\n")
    (folder / "artifacts").mkdir(exist_ok=True)
    return added
