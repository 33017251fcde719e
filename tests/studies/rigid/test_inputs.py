"""Pictures, retrieval, ablations, the suite and the data set."""

import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

import lab
from lab.studies.launch import plan
from lab.studies.rigid.judge import Judge
from lab.studies.rigid.library import entries, retrieve
from lab.studies.rigid.sketch import prepare_picture
from lab.studies.rigid.suite import run_suite, suite_cases
from tests.support import cart

GOOD = json.dumps(cart())


def ask(prompt="a cart", **params):
    return lab.design_robot(prompt, **{"model": "mock", "engine": "mujoco"} | params)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_a_phones_picture_arrives_upright_small_and_without_metadata(provider, suffix):
    photo, exif = Image.new("RGB", (4000, 3000), "white"), Image.Exif()
    photo.paste("red", (0, 0, 1000, 3000))  # the top, once it is turned
    exif[0x0112], exif[0x010F] = 6, "Secret Phone"
    photo.save(f"photo.{suffix}", exif=exif)
    provider.script("A small cart with 4 wheels.")
    result = ask("", image=f"photo.{suffix}", model="builtin", vision_model="mock")
    sent = base64.b64decode(
        provider.last["messages"][0]["content"][1]["image_url"]["url"].partition(",")[2]
    )
    picture = Image.open(io.BytesIO(sent))
    assert (
        picture.size == (1152, 1536)
        and picture.getpixel((576, 50))[1] < 30
        and b"Secret" not in sent
    )
    assert (result.outcome, result.robot.dof) == ("passed", 4)


def test_transparent_and_deep_pictures_keep_their_lines(workspace):
    ink = Image.new("RGBA", (40, 40), (0, 0, 0, 0))
    ink.paste((0, 0, 0, 255), (0, 0, 20, 40))
    ink.save("ink.png")
    Image.fromarray(
        np.repeat([[3000, 65535]], 20, axis=1).repeat(40, axis=0).astype(np.uint16)
    ).save("deep.png")
    for name in ("ink.png", "deep.png"):
        grey = Image.open(io.BytesIO(prepare_picture(workspace / name))).convert("L")
        assert grey.getpixel((5, 5)) < 30 and grey.getpixel((35, 5)) > 225


def bands(*values, dtype="u1"):
    """A picture in three upright bands, which should be seen as black, grey and white."""
    return Image.fromarray(np.tile(np.repeat(values, 16), (32, 1)).astype(dtype))


BANDS, PALETTE = bands(0, 128, 255), bands(0, 1, 2)
PALETTE.putpalette([0] * 3 + [128] * 3 + [0] * 3)
TURNED, ORIENTATION = BANDS.rotate(90, expand=True), Image.Exif()
ORIENTATION[0x0112] = 6
SAVED = {
    "cmyk.jpg": (BANDS.convert("CMYK"), {}),
    "grey.jpg": (BANDS, {}),
    "IMG_0001.JPG": (
        TURNED.convert("RGB"),
        {"format": "MPO", "exif": ORIENTATION, "save_all": True},
    ),
    "really_a_jpeg.png": (BANDS, {"format": "JPEG"}),
    "palette.png": (PALETTE, {"transparency": 2}),
    "palette.gif": (PALETTE, {"transparency": 2}),
    "animated.png": (BANDS.convert("RGB"), {"save_all": True}),
    "animated.webp": (BANDS.convert("RGB"), {"save_all": True}),
    "paint.bmp": (BANDS.convert("RGB"), {}),
    "pages.tif": (BANDS, {"compression": "tiff_lzw", "save_all": True}),
    "fax.tif": (BANDS.convert("1"), {"compression": "group4"}),
    "turned.tif": (TURNED, {"exif": ORIENTATION}),
    "deep_clear.png": (bands(0, 32896, 300, dtype="u2"), {"transparency": 300}),
    "deep_big_endian.tif": (bands(0, 32896, 65535, dtype=">u2"), {}),
    "deep_white_is_zero.tif": (bands(65535, 32639, 0, dtype="u2"), {"tiffinfo": {262: 0}}),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_picture_looks_the_same_however_it_was_saved(workspace, name):
    picture, options = SAVED[name]
    later = [Image.new("RGB", picture.size, "red")] if "save_all" in options else []
    picture.copy().save(name, append_images=later, **options)
    seen = np.asarray(Image.open(io.BytesIO(prepare_picture(workspace / name))).convert("L"))
    assert seen.reshape(32, 3, 16).mean(axis=(0, 2)) == pytest.approx([0, 128, 255], abs=8)


def test_a_file_that_is_no_picture_is_refused_with_the_cause(workspace):
    BANDS.save("cut.bmp")
    bands(0, 0.5, 1, dtype="f4").save("depth.tif")
    (workspace / "cut.bmp").write_bytes((workspace / "cut.bmp").read_bytes()[:-200])
    (workspace / "IMG.HEIC").write_bytes(b"\0\0\0\x18ftypheic" + bytes(99))
    (workspace / "empty.png").touch()
    causes = {
        "cut.bmp": "truncated",
        "depth.tif": "no set black and white",
        "IMG.HEIC": "such as HEIC.*Export it as JPEG",
        "empty.png": "is empty",
        "absent.png": "No such file",
        ".": "Is a directory",
    }
    for name, cause in causes.items():
        with pytest.raises(lab.LabError, match=cause):
            prepare_picture(workspace / name)


def test_pictures_that_cannot_be_used(provider, workspace):
    Image.new("RGB", (9, 9)).save("a.png")
    (workspace / "b.png").write_text("not a picture")
    with pytest.raises(lab.LabError, match="needs a vision model"):
        ask(image="a.png", model="builtin")
    with pytest.raises(lab.LabError, match="cannot be read as a PNG"):
        ask(image="b.png")
    provider.script("NO ROBOT. A black square.")
    with pytest.raises(lab.LabError, match="black square"):
        ask(image="a.png")
    assert plan("design_robot", {"image": "a.png"}).params.prompt == ""


@pytest.mark.parametrize("name", entries())
@pytest.mark.parametrize("route", ["spec", "xml"])
def test_every_library_design_passes_as_it_is_shown(name, route):
    assert Judge(route, "mujoco")(entries()[name].text(route)).passed


@pytest.mark.parametrize(
    ("request_", "best"),
    [
        ("a six-legged beetle", "hexapod"),
        ("a wheeled Mars explorer", "rover"),
        ("a 3D printer", "gantry"),
    ],
)
def test_retrieval(request_, best):
    assert retrieve(request_, "spec", 2)[0]["name"] == best


def test_a_users_design_is_retrieved_and_each_aid_can_be_switched_off(provider):
    provider.script(GOOD)
    lab.add_to_library(ask("a tea trolley for the common room"))
    provider.script("no")
    for on in (True, False):
        switches = {"examples": int(on), "plan_mounts": on, "feedback": on}
        ask("another tea trolley", route="xml", rounds=2, **switches)
        _, opening, _, feedback = (each["content"] for each in provider.last["messages"])
        assert ["common room" in opening, "360°" in opening, "no <robot>" in feedback] == [on] * 3


def test_a_design_that_failed_is_no_example(provider):
    provider.script(json.dumps(cart(at=[0.2, 1, 0])))
    with pytest.raises(lab.LabError, match="bad example"):
        lab.add_to_library(ask(rounds=1))


def test_the_suite_tells_valid_from_as_asked(provider):
    provider.script(GOOD)
    cases = "box_on_wheels, dog, steered_car"
    run = lab.start_run("design_suite", model="mock", cases=cases, rounds=1, engine="mujoco")
    table = run_suite(run)
    assert (list(table.valid), list(table.as_asked)) == ([True] * 3, [False, True, False])
    assert (
        "4 motors, and needs 5" in str(table.failures["steered_car"]) and len(suite_cases()) >= 40
    )


@pytest.mark.parametrize(("load", "holds"), [(3, True), (30, False)])
def test_lifting_is_checked_against_the_motors(load, holds):
    case = suite_cases()["arm_6"].model_copy(update={"lifts": load, "reach": 0})
    assert (
        not list(case.failures(lab.compile_spec(entries()["arm_6dof"].spec), "mujoco"))
    ) == holds


def test_the_data_set_holds_passing_designs_by_author_with_no_leak_between_splits(
    provider, workspace
):
    provider.script(GOOD, "no")
    ask("a tea trolley"), ask("a failure", rounds=1)
    first = ask("A box with 4 wheels", model="builtin")  # one of the suite's
    ask("make it heavier", model="builtin", robot=first)
    assert lab.export_dataset("data", held_out=0) == {"train": 1, "test": 2}
    train, test = (
        [*map(json.loads, (workspace / f"data/{name}.jsonl").read_text("utf-8").splitlines())]
        for name in ("train", "test")
    )
    assert train[0]["written_by"] == "mock" and all(
        "no language model" in row["written_by"] for row in test
    )
    for row in train + test:
        answer = row["messages"][2]["content"]
        assert Judge("spec" if "```json" in answer else "xml", "mujoco")(answer).passed
    with pytest.raises(lab.LabError, match="exists"):
        lab.export_dataset("data")
