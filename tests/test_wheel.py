"""A wheel holds all that the package needs, away from the checkout."""

import os
import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.support import REPO


def test_a_wheel_has_every_file_and_runs_from_an_awkward_folder(tmp_path, workspace):
    [wheel] = WheelBuilder(str(REPO)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site é")
    [entry_points] = site.glob("*.dist-info/entry_points.txt")
    assert "lab = lab.cli:main" in entry_points.read_text()
    for pattern, home in (
        ("lab/**/*.*", site),
        ("examples/**/*.*", site / "lab/starter"),
        ("notebooks/*.ipynb", site / "lab/starter"),
        ("params/**/*.yaml", site / "lab/starter"),
    ):
        files = [file.relative_to(REPO) for file in REPO.glob(pattern) if file.suffix != ".pyc"]
        assert files and not [
            file for file in files if file.name[0] != "." and not (home / file).exists()
        ]

    def lab_from_wheel(*words):
        command, env = [sys.executable, "-m", "lab", *words], os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(
            command, env=env, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    assert str(site) in lab_from_wheel("tasks")  # and so not the checkout
    lab_from_wheel("init")
    lab_from_wheel("export", "quadruped", "--to", "ros2", "--out", "dog")
    assert (workspace / "notebooks/00_tour.ipynb").exists()
    assert (workspace / "dog/launch/display.launch.py").exists()
