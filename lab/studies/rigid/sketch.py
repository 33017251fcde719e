"""A sketch or photo, made fit to send, and put into words by a vision model."""

import io
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from lab.errors import LabError, ParameterError
from lab.llm.client import Client
from lab.llm.extract import clean
from lab.llm.messages import Picture, Prompt
from lab.llm.templates import render
from lab.runs.run import DesignFolder

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
LONGEST_SIDE = 1536
MAX_PIXELS = 250_000_000  # above any phone's


def prepare_picture(path: Path) -> bytes:
    """A small, upright JPEG, white where it was transparent, and with no metadata."""
    limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS
    try:
        upright = _upright(path)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise ParameterError(
            f"{path} cannot be read as a PNG, JPEG, WebP, GIF, BMP or TIFF picture: {_cause(error)}"
        ) from None
    finally:
        Image.MAX_IMAGE_PIXELS = limit
    upright.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    page, jpeg = Image.new("RGB", upright.size, "white"), io.BytesIO()
    page.paste(upright, mask=upright)
    page.save(jpeg, "JPEG", quality=92)
    return jpeg.getvalue()


def _upright(path: Path) -> Image.Image:
    """The first frame or page, in RGBA."""
    # Given a path, Pillow maps an uncompressed TIFF into memory, and scrambles it if it is turned.
    with path.open("rb") as file:
        if not file.peek(1):
            raise ValueError("the file is empty")
        opened = Image.open(file, formats=FORMATS)
        if opened.width * opened.height > MAX_PIXELS:
            raise ValueError(f"it has more than {MAX_PIXELS:,} pixels")
        if opened.mode in ("I", "F"):
            raise ValueError("its values have no set black and white. Save it as PNG")
        white_is_zero = opened.getexif().get(ExifTags.Base.PhotometricInterpretation) == 0
        opened.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
        upright = ImageOps.exif_transpose(opened)
    if upright.mode.startswith("I;16"):  # which Pillow would clip to white, and does not invert
        grey = ~np.asarray(upright) if white_is_zero else np.asarray(upright)
        grey = np.where(grey == upright.info.get("transparency", -1), 255, grey >> 8)
        upright = Image.fromarray(grey.astype(np.uint8))
    return upright.convert("RGBA")


def _cause(error: Exception) -> str:
    if isinstance(error, UnidentifiedImageError):
        return "it is damaged, or of another kind, such as HEIC, PDF or SVG. Export it as JPEG."
    return f"{getattr(error, 'strerror', None) or error}."


def describe_picture(client: Client, folder: DesignFolder, jpeg: bytes) -> str:
    prompt = Prompt(render(__file__, "picture.md"), (Picture(jpeg, "image/jpeg"),))
    reply = client.conversation(folder, "", role="picture").say(prompt)
    if not reply or reply.ending != "complete" or not reply.text.strip():
        raise LabError(f"{client.settings.model} gave no whole description of the picture.")
    description = clean(reply.text).strip()
    if description.upper().startswith("NO ROBOT"):
        raise LabError(
            f"{client.settings.model} finds nothing to build in the picture: {description}"
        )
    return description
