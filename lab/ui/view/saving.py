"""A view as a file."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image

from lab.sim.picture import picture
from lab.sim.stage import Stage
from lab.ui.displays import TEMPLATES

TURN_FRAMES, TURN_FRAME_S = 24, 0.12  # of a still, which is shown turning
MOST_FRAMES = 50


def gif_plan(scene: Stage) -> dict[str, Any]:
    """The frame of each picture, how far round the camera is, and the seconds between them."""
    if (count := len(scene.frames)) == 1:
        turns = np.linspace(0, 360, TURN_FRAMES, endpoint=False).tolist()
        return {"shots": [[0, turn] for turn in turns], "seconds": TURN_FRAME_S}
    stride = max(-(-count // MOST_FRAMES), round(0.04 / scene.frame_s), 1)
    return {"shots": [[i, 0] for i in range(0, count, stride)], "seconds": stride * scene.frame_s}


def as_gif(pictures: Sequence[Image.Image], seconds: float) -> bytes:
    first, *rest = (each.convert("RGB") for each in pictures)
    first.save(
        gif := io.BytesIO(),
        "GIF",
        save_all=True,
        append_images=rest,
        duration=1e3 * seconds,
        loop=0,
    )
    return gif.getvalue()


def traced_gif(scene: Stage, azimuth_deg: float, size: tuple[int, int]) -> bytes:
    plan = gif_plan(scene)
    shots = [picture(scene.at(frame), size, azimuth_deg + turn) for frame, turn in plan["shots"]]
    return as_gif(shots, plan["seconds"])


def traced_png(scene: Stage, azimuth_deg: float, size: tuple[int, int]) -> bytes:
    picture(scene, size, azimuth_deg).save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def standalone(state: Mapping[str, Any], script: str, style: str) -> bytes:
    """A page that needs nothing else. It has no kernel, and so no sliders."""
    binary = {"commands": state["commands"], "frames": [state["frames"]]}
    encoded = {n: [base64.b64encode(each).decode() for each in own] for n, own in binary.items()}
    plain = {name: value for name, value in state.items() if name not in binary}
    plain |= {"modes": [], "sliders": [], "live": False, "standalone": True}
    page = TEMPLATES.get_template("view.html")
    return page.render(state=plain, encoded=encoded, script=script, style=style).encode()
