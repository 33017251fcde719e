"""Where the packages, meshes and textures that a robot names are on this machine."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from lab.errors import ParameterError, RobotError
from lab.robot.xml_tree import parse_xml

MESH_SUFFIXES = (".stl", ".obj", ".dae", ".glb", ".gltf", ".ply")
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tga", ".tif", ".tiff")
Folders = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
_SEARCH_DEPTH = 5


class Finder:
    """Finds files for a robot whose own file is in `folder`."""

    def __init__(self, folder: Path, packages: Folders = ()) -> None:
        self.folder = folder.resolve()
        given = [packages] if isinstance(packages, str | os.PathLike) else packages
        self.packages = [Path(each).expanduser().absolute() for each in given]
        for each in self.packages:
            if not each.is_dir():
                raise ParameterError(f"packages: {each} is not a folder.")
        self._found: dict[str, Path | None] = {}
        self._places: dict[str, list[Path]] = {}

    def __call__(self, filename: str) -> Path | None:
        """A mesh or an image. Runs and exports copy what is found, so nothing else ever is."""
        if filename not in self._found:
            name = filename.replace("\\", "/")
            wanted = name.lower().endswith(MESH_SUFFIXES + IMAGE_SUFFIXES)
            self._found[filename] = next(
                filter(self._usable, self._candidates(name) * wanted), None
            )
        return self._found[filename]

    def package(self, name: str) -> list[Path]:
        """The folders that may be this package, best first."""
        if name not in self._places:
            self._places[name] = [
                place
                for folder, held in self._search_path
                for place in [*held.get(name, ()), *[folder] * (folder.name == name), folder / name]
                if os.path.isdir(place)  # noqa: PTH112 (as in _usable)
            ]
        return self._places[name]

    def _candidates(self, name: str) -> list[Path]:
        scheme, _, rest = name.rpartition("://")
        if scheme in ("package", "model"):
            package, _, inside = rest.partition("/")
            places = [place / inside.lstrip("/") for place in self.package(package)]
            return places if inside else [self.folder / package]
        if scheme == "file":
            return [self.folder / rest, self.folder / unquote(rest)]
        # Files in a package's urdf/ often name meshes/arm.stl from the package, as PyBullet allows.
        return [self.folder / name, *[self.folder.parent / name] * ("/" in name)]

    def _usable(self, path: Path) -> bool:
        # Unlike Path.is_file, this raises for no name, however long or forbidden.
        if not os.path.isfile(path):  # noqa: PTH113
            return False
        return self._run is None or path.resolve().is_relative_to(self._run)

    @cached_property
    def _run(self) -> Path | None:
        """The run that holds this design. A model may have written it, so it sees nothing else."""
        runs = (each.parent for each in self.folder.parents if each.name == "designs")
        return next((run for run in runs if (run / "summary.json").is_file()), None)

    @cached_property
    def _search_path(self) -> list[tuple[Path, dict[str, list[Path]]]]:
        """Folders in order, each with the packages in it that a package.xml names."""
        searched = [(each, _SEARCH_DEPTH) for each in self.packages]
        searched += [(each, 0) for each in (self.folder, *self.folder.parents)]
        searched += [(each, _SEARCH_DEPTH) for each in _environment("ROS_PACKAGE_PATH")]
        searched += [(each / "share", 0) for each in _environment("AMENT_PREFIX_PATH")]
        path = []
        for folder, depth in searched:
            held: dict[str, list[Path]] = {}
            for name, place in _packages_in(folder, depth):
                held.setdefault(name, []).append(place)
            path.append((folder, held))
        return path


def _environment(variable: str) -> list[Path]:
    return [Path(each) for each in os.environ.get(variable, "").split(os.pathsep) if each]


def _packages_in(folder: Path, depth: int) -> Iterator[tuple[str, Path]]:
    try:
        name = parse_xml((folder / "package.xml").read_bytes()).findtext("name", "").strip()
    except OSError, RobotError:
        for each in sorted(folder.glob("[!.]*/")) if depth else ():
            yield from _packages_in(each, depth - 1)
    else:
        yield name, folder
