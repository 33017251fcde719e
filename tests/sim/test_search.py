import numpy as np
import pytest

import lab
from lab.sim.search import Space, Span, search

GOAL = np.array([0.8, 0.3, 0.6])


def closeness(points, _):
    return -np.linalg.norm(points - GOAL, axis=1)


def test_it_finds_the_best_point_within_its_budget():
    generations = list(search(closeness, np.full(3, 0.2), rollouts=500))
    assert sum(len(each.points) for each in generations) == 496
    assert generations[-1].centre == pytest.approx(GOAL, abs=0.005)


def test_the_seed_decides_and_stored_scores_resume_it():
    first = list(search(closeness, np.full(3, 0.5), 80, seed=1))
    again = list(search(lambda _, number: first[number].scores, np.full(3, 0.5), 80, seed=1))
    other = list(search(closeness, np.full(3, 0.5), 80, seed=2))
    assert (again[-1].points == first[-1].points).all()
    assert (other[-1].points != first[-1].points).any()


def test_a_score_that_is_no_number_never_wins():
    def broken(points, number):
        return np.where(points[:, 0] > 0.5, [np.nan, np.inf] * 8, closeness(points, number))

    assert all(each.best[0] <= 0.5 for each in search(broken, np.full(3, 0.4), 160))


def test_a_flat_landscape_uses_the_whole_budget():
    assert len(list(search(lambda points, _: [0.0] * len(points), GOAL, 1600))) == 100


def test_named_values_map_to_the_unit_box():
    space = Space({"rate": Span(1, 100, 10, log=True), "lean": Span(-1, 3, 0)})
    assert space.point({}) == pytest.approx([0.5, 0.25])
    assert space.values(space.point({"rate": 50, "lean": 9})) == pytest.approx(
        {"rate": 50, "lean": 3}
    )
    with pytest.raises(lab.LabError, match="from 0 to 1"):
        next(search(closeness, np.array([0.5, 2]), 100))
