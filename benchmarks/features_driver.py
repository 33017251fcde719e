"""For features.py, in a process of its own: `inputs FOLDER`, `notebook CODE` or `widget CODE`."""

import contextlib
import sys
import tempfile
import time
from pathlib import Path

import lab
from lab.files import read_json, write_file


def inputs(folder):
    """Robots of 4 and 40 legs, sweep files, LLM-IK folders, and two runs to copy."""
    from lab.robot.load import BUNDLED
    from lab.studies.ik.llm_ik_folder.write import write_folder
    from lab.studies.ik.tasks import task_grid

    home = Path(folder)
    for pairs in (2, 20):
        spec = read_json(BUNDLED / "quadruped.json")
        body, hip = spec["parts"][:2]
        spec["mass"], body["size"][0], hip["row"]["count"] = 6 * pairs, 0.26 * pairs, pairs
        write_file(home / f"inputs/legs{2 * pairs}.urdf", lab.compile_spec(spec).to_urdf())
    for cells in (100, 1000):
        grid = f"notebook: design_robot\ngrid:\n  seed: {[*range(cells)]}\n"
        write_file(home / f"inputs/grid{cells}.yaml", grid)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for count in (3, 30):
            tasks = [str(each) for each in task_grid(6)[:count]]
            write_folder(lab.solve_ik("ur5", tasks=tasks).run, home / f"inputs/llm_ik{count}")
    (home / "made").mkdir()
    with contextlib.chdir(home / "made"):
        rover = lab.design_robot("a four-wheeled rover").run.folder
        lab.stress_test(rover, terrains="flat", engine="mujoco", rollouts=48)


def notebook(code):
    """As a live notebook runs it, with every display and widget made, but with no browser."""
    from IPython.core.interactiveshell import InteractiveShell

    from lab.runs.notebooks import find_notebook
    from lab.ui import register_displays

    def run(source):
        shell.run_cell(source).raise_error()

    def run_cells(stage, params):
        for cell in read_json(find_notebook(stage).path)["cells"]:
            if cell["cell_type"] == "code":
                run("".join(cell["source"]))
            if "parameters" in cell["metadata"].get("tags", ()):
                shell.push(params)

    shell = InteractiveShell.instance(user_ns={"lab": lab, "run_cells": run_cells})
    register_displays(shell)
    run(code)


def widget(code):
    def press(panel, button):
        panel.review.value = False
        getattr(panel, button).click()
        while panel.jobs.working_on(panel.run):
            time.sleep(0.05)
        panel.refresh()
        assert panel.run.status == "done", panel.run.summary["message"]

    exec(code, {"lab": lab, "press": press, "studio": "studio" in code and lab.Studio()})


if __name__ == "__main__":
    {"inputs": inputs, "notebook": notebook, "widget": widget}[sys.argv[1]](sys.argv[2])
