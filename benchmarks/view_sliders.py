"""How many slider moves the 3D view follows in a second of processor time, on the Python side.

Each move comes in as the browser's message does, and its answer is packed as the kernel packs it.
"""

import time

import numpy as np
from jupyter_client.session import Session

import lab
from lab.studies.continuum.report import motion

MOVES = 300


def rate(view, mode):
    session, sent = Session(key=b"benchmark"), []
    view.mode = mode
    view.comm.send = lambda data, buffers: sent.append(
        session.serialize(session.msg("comm_msg", data))
    )
    start, values = time.process_time(), list(view.values)
    for turn in np.sin(np.arange(1, MOVES + 1) / 20):
        slider = view.sliders[0]
        values[0] = slider["start"] + abs(turn) * (slider["high"] - slider["start"]) / 4
        view.set_state({"values": list(values)})
        if view.live:
            view.advance(1 / 30)
    assert len(sent) >= 2 * MOVES and not view.error  # an echo, and the poses
    return MOVES / (time.process_time() - start)


if __name__ == "__main__":
    import contextlib
    import tempfile

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        robot = lab.design_robot("a robot with 10 legs").robot
        hand = motion(lab.design_continuum("grasp", designs=1)[0].world)
    for name, view in (
        (f"a robot of {robot.dof} joints", lab.View(robot)),
        (f"a soft hand of {hand.model.nv} freedoms", lab.View(hand)),
        ("a UR5 with every branch", lab.view_ik("ur5")),
    ):
        print(name, *(f"{mode}: {rate(view, mode):.0f}/s" for mode in view.modes), sep="\t")
