"""Film strips, for seeing how a robot moves without a 3D view."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from lab.sim.mobility.score import Mobility
from lab.sim.picture import picture, sheet
from lab.sim.scene import FRAME_S


def film(
    results: Sequence[Mobility], stills: int = 4, size: tuple[int, int] = (280, 190)
) -> Image.Image:
    """A row for each result's worst check: one cycle of its gait, or else its whole run."""
    tiles, captions = [], []
    for result in results:
        outing, frequency = result.worst, result.controller.frequency
        whole = outing.trial.recording
        last = outing.fault[1] if outing.fault else len(outing.progress) - 1
        last = min(last, len(whole.root) - 1)
        span = 1 / frequency / FRAME_S if frequency and outing.verdict == "moved" else last
        for frame in np.linspace(last, max(0, last - span), stills, endpoint=False)[::-1]:
            end = round(frame) + 1
            so_far = replace(whole, root=whole.root[:end], positions=whole.positions[:end])
            tiles.append(picture(replace(outing.trial, recording=so_far), size, -100, 14))
            captions.append(f"{(end - 1) * FRAME_S:.2f} s")
        captions[-stills] += f"  {result.terrain}: {outing.verdict}, {outing.distance:.2f} m"
    return sheet(tiles, captions, columns=stills)
