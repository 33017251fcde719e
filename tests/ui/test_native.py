"""`lab view`, with a stand-in for the window, which needs a display."""

import os
from types import SimpleNamespace

import pytest

import lab
from lab.runs.run import Run
from lab.ui import native
from tests.support import cart

BALL = '<mujoco model="ball"><worldbody><geom size="1"/></worldbody></mujoco>'


def test_each_new_design_replaces_the_last_and_a_broken_one_does_not(monkeypatch):
    run, said, opened, closed = Run.create("design_robot", {}), [], [], []
    arrivals = [
        ("a/final.urdf", lab.compile_spec(cart()).to_urdf()),
        ("b/final.urdf", "<robot"),
        ("c/review/0.xml", BALL),
    ]

    def wait(_):
        if arrivals:
            name, text = arrivals.pop(0)
            os.utime(run.design("").write(name, text), (0, 9 - len(arrivals)))

    def window(model):
        opened.append(model)
        alive = len(opened) < 2
        return SimpleNamespace(is_alive=lambda: alive, exitcode=0, model=model)

    monkeypatch.setattr(native, "time", SimpleNamespace(sleep=wait))
    monkeypatch.setattr(native, "_open", window)
    monkeypatch.setattr(native, "_close", lambda each: each and closed.append(each.model))
    native.watch(None, said.append)
    assert [line.split()[0] for line in said] == ["There", "Showing", "Not", "Showing"]
    assert [model.nu for model in opened] == [4, 0] and closed == opened
    with pytest.raises(lab.LabError, match="Did you mean 'ur5'"):
        native.watch("ur55", said.append)
