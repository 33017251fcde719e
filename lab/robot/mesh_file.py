"""Mesh files in and out, through trimesh, which is imported late because it is slow to import."""

import codecs
import hashlib
import io
import os
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.robot.finder import IMAGE_SUFFIXES
from lab.robot.pose import Array

Color = tuple[float, float, float, float]
MAX_MESH_BYTES = 500_000_000
_COMPANION_SUFFIXES = (*IMAGE_SUFFIXES, ".mtl", ".bin")


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles of one colour, in metres."""

    vertices: Array
    faces: NDArray[np.int64]
    color: Color | None = None

    @classmethod
    def joined(cls, surfaces: list[Surface] | tuple[Surface, ...]) -> Surface:
        starts = np.cumsum([0, *(len(each.vertices) for each in surfaces[:-1])])
        faces = [each.faces + start for each, start in zip(surfaces, starts, strict=True)]
        vertices = np.concatenate([each.vertices for each in surfaces])
        return cls(vertices, np.concatenate(faces), surfaces[0].color)

    def moved(self, matrix: Array) -> Surface:
        """Through a 4 × 4 transform. A mirror image has its faces turned outward again."""
        faces = self.faces[:, ::-1] if np.linalg.det(matrix) < 0 else self.faces
        return Surface(self.vertices @ matrix[:3, :3].T + matrix[:3, 3], faces, self.color)

    def as_trimesh(self, merged: bool = False) -> Any:
        import trimesh

        return trimesh.Trimesh(self.vertices, self.faces, process=merged)

    def encode(self, kind: str) -> bytes:
        """The content of an `stl` or `obj` file."""
        if kind == "stl":
            return bytes(self.as_trimesh().export(file_type=kind))
        return str(self.as_trimesh(merged=True).export(file_type=kind, digits=10)).encode()


@dataclass(frozen=True, eq=False)
class MeshFile:
    path: Path
    surfaces: tuple[Surface, ...]
    companions: tuple[Path, ...]  # the materials and textures that it names
    textured: bool  # if so, each texture's mean colour stands for it

    @cached_property
    def whole(self) -> Surface:
        return Surface.joined(self.surfaces)


def read_mesh(path: Path) -> MeshFile:
    """Raises ValueError, with the reason, for a file that holds no usable mesh."""
    try:
        stat = path.stat()
        if stat.st_size > MAX_MESH_BYTES:
            raise ValueError(f"it is larger than {MAX_MESH_BYTES // 10**6} MB")
        return _read_mesh(Path(os.path.normpath(path.absolute())), stat.st_mtime_ns, stat.st_size)
    except Exception as error:  # each of trimesh's loaders raises its own kinds
        raise ValueError(str(error)[:200] or repr(error)) from error


def file_stem(name: str) -> str:
    """A name made safe for any file system and any URI."""
    return re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_-")[:60] or "unnamed"


def digest(*contents: bytes) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest()[:10]


@lru_cache(maxsize=256)
def _read_mesh(path: Path, *_version: int) -> MeshFile:
    import trimesh

    companions: list[Path] = []

    class Resolver(trimesh.resolvers.FilePathResolver):
        def get(self, name: str) -> bytes:
            file = Path(os.path.normpath(path.parent / name.strip().replace("\\", "/")))
            if file.suffix.lower() not in _COMPANION_SUFFIXES or not file.is_file():
                raise FileNotFoundError(name)
            companions.append(file)
            return file.read_bytes()

    kind = path.suffix[1:].lower()
    # trimesh would drop an OBJ file's first line behind a byte-order mark.
    source = io.BytesIO(path.read_bytes().removeprefix(codecs.BOM_UTF8)) if kind == "obj" else path
    scene = trimesh.load_scene(source, kind, resolver=Resolver(str(path)), process=False)
    by_color: dict[Color | None, list[Surface]] = {}
    textured = False
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        if not isinstance(mesh := scene.geometry[name], trimesh.Trimesh) or not len(mesh.faces):
            continue
        # COLLADA states its unit. Like RViz and Gazebo, we do not turn a file for its up axis.
        unit = trimesh.units.unit_conversion(mesh.units, "meters") if kind == "dae" else 1.0  # type: ignore[arg-type]
        color, has_texture = _color(mesh.visual)
        textured |= has_texture
        surface = Surface(np.asarray(mesh.vertices, float), np.asarray(mesh.faces, np.int64), color)
        if surface.faces.max() >= len(surface.vertices) or not np.isfinite(surface.vertices).all():
            raise ValueError("its vertices are missing or not finite")
        by_color.setdefault(color, []).append(surface.moved(np.diag([unit] * 3 + [1]) @ matrix))
    if not by_color:
        raise ValueError("it has no triangles")
    surfaces = tuple(map(Surface.joined, by_color.values()))
    return MeshFile(path, surfaces, tuple(dict.fromkeys(companions)), textured)


def _color(visual: Any) -> tuple[Color | None, bool]:
    """A mesh's own colour if it has one, and whether that is the mean of a texture."""
    image = None
    if visual.kind == "texture" and not _is_stand_in(material := visual.material):
        rgba = np.array(material.main_color, float)
        image = getattr(material, "image", None) or getattr(material, "baseColorTexture", None)
        if image is not None:
            rgba[:3] = image.convert("RGB").reduce(image.size).getpixel((0, 0))
    elif visual.kind in ("vertex", "face"):
        rgba = np.array(visual.main_color, float)
    else:
        return None, False
    # Exporters disagree on which way opacity runs, so a mesh's own is not trusted.
    red, green, blue = (rgba[:3] / 255).round(3).tolist()
    return (red, green, blue, 1.0), image is not None


def _is_stand_in(material: Any) -> bool:
    """Whether trimesh made the material up, for a mesh that has only texture coordinates."""
    from trimesh.visual.material import empty_material

    return material is None or hash(material) == hash(empty_material())
