"""What a trained continuum controller learnt, and does."""

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from lab.studies.continuum.control.aims import PASS
from lab.studies.continuum.control.stage import Training
from lab.studies.continuum.episode import FRAME_S
from lab.ui.images import BLUE, GREY, as_image


def learning_curve(training: Training) -> Image.Image | None:
    """Each round's, one after another."""
    if not training.attempts:
        return None
    figure, spent = Figure(figsize=(6.4, 2.8), layout="constrained"), 0
    axes = figure.subplots()
    for attempt in training.attempts:
        rollouts = spent + np.array(attempt.curve.rollouts)
        (best,) = axes.plot(rollouts, attempt.curve.best, "o-", color=BLUE, markersize=3)
        (mean,) = axes.plot(rollouts, attempt.curve.mean, "s-", color=GREY, markersize=2)
        spent += attempt.rollouts
    line = axes.axhline(PASS, color="black", linestyle=":")
    axes.legend([best, mean, line], ["best so far", "generation's mean", "expected to pass"])
    axes.set(xlabel="rollouts", ylabel="shaped score", xlim=(0, spent))
    return as_image(figure)


def tendon_forces(training: Training) -> Image.Image | None:
    """In the trial that is filmed."""
    if not training.attempts or (forces := training.attempt.episode.tendon_forces) is None:
        return None
    count = forces.shape[1]
    figure = Figure(figsize=(6.4, 1.2 + 0.2 * max(count, 4)), layout="constrained")
    axes = figure.subplots()
    edges = FRAME_S * np.arange(len(forces) + 1), np.arange(count + 1) - 0.5
    figure.colorbar(axes.pcolormesh(*edges, forces.T, vmin=0), label="pull (N)")
    axes.set_yticks(range(count), training.attempt.world.command_names[:count], parse_math=False)
    axes.set(xlabel="time (s)", ylim=(count - 0.5, -0.5))
    return as_image(figure)
