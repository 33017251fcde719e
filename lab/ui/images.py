"""A plot as a plain picture, which shows in a notebook whatever matplotlib's backend is."""

import io

from matplotlib.figure import Figure
from PIL import Image

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#666666"  # they differ for colour-blind readers too


def as_image(figure: Figure) -> Image.Image:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=100)
    return Image.open(png)
