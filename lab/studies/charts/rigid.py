"""The figures of rigid designs and their stress tests."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from PIL import Image

from lab.files import read_lines
from lab.sim.picture import CAPTION_PX
from lab.sim.terrain import TERRAINS
from lab.studies.charts.chart import Chart, Study, by_round


def rigid_designs(study: Study) -> Iterator[Chart]:
    designs = study.designs
    passed = designs.rounds.map(lambda rounds: [each == "passed" for each in rounds])
    caption = "Designs that had passed by each round, of all that were asked for."
    yield study.rates("rigid_by_round", "passed (%)", caption, by_round(designs, passed))
    if "as_asked" in designs:
        names = {"valid_first": "valid at once", "valid": "valid", "as_asked": "as asked"}
        cases = designs.dropna(subset="as_asked").rename(columns=names)
        cases = cases.melt(["panel", "run_id"], [*names.values()], "label", "hit")
        yield study.rates("rigid_suite", "requests (%)", "The request suite.", cases)
    asked = designs.get("params.prompt", designs.design).fillna(designs.design)
    yield study.gallery("rigid_gallery", asked)


def stress_tests(study: Study) -> Iterator[Chart]:
    designs = study.designs
    names, versions = designs.robot_name, designs["hashes.robot"]
    twins = versions.groupby(names).transform("nunique") > 1
    names = names.mask(twins, names + " " + versions.str[:4])
    designs = designs.assign(label=(names + ", " + designs.panel).str.removesuffix(", "))
    for measure, axis, caption in (
        ("score", "stability score", "Standing on each terrain"),
        ("mobility", "body lengths in 5 s", "Mobility in the worst re-check"),
    ):
        columns = {f"{measure}.{name}": name for name in TERRAINS if f"{measure}.{name}" in designs}
        data = designs.drop(columns="panel").rename(columns=columns)
        data = data.melt(["label", "run_id"], [*columns.values()], "panel").dropna()
        if columns:
            yield study.chart(
                f"terrain_{measure}", "values", axis, f"{caption}. A mark is a run.", data
            )
    yield from _searches(study, designs)


def _searches(study: Study, designs: pd.DataFrame) -> Iterator[Chart]:
    curves, strips = [], []
    for design in designs.itertuples():
        folder = Path(design.run_dir, "designs", design.design)
        trace, film = read_lines(folder / "trace.jsonl"), folder / "motion.png"
        # A resumed run records a terrain again, and the last record stands.
        motions = {entry["terrain"]: entry for entry in trace if entry["event"] == "motion"}
        for row, (terrain, motion) in enumerate(motions.items()):
            about = {"panel": terrain, "label": design.label, "run_id": design.run_id}
            curve = pd.DataFrame(motion["curve"], columns=["rollouts", "value"])
            curves.append(curve.assign(**about, value=curve.value.cummax()))
            if film.exists():
                went = f"{terrain}: {motion['verdict']}, {motion['distance_m']:.2f} m"
                crop = _row_of(film, row, len(motions))
                strips.append(about | {"panel": went, "value": str(film), "crop": crop})
    if curves:
        caption = "The gait search. A line is a run; fitness is body lengths, less for flaws."
        yield study.chart(
            "gait_learning", "curves", "best fitness so far", caption, pd.concat(curves)
        )
    if strips:
        caption = "One gait cycle, or else the whole run, in the worst re-check."
        yield study.films("gait_films", caption, pd.DataFrame(strips))


def _row_of(film: Path, row: int, rows: int) -> tuple[int, int]:
    """Its top and bottom pixels, without the captions, which would print too small."""
    with Image.open(film) as image:
        height = image.height // rows
    return row * height, (row + 1) * height - CAPTION_PX
