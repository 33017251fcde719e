import mujoco
import numpy as np

import lab
from lab.sim.motion import Motion
from lab.sim.stage import stage

MODEL = """<mujoco>
<asset><mesh name="wedge" vertex="0 0 0 .1 0 0 0 .1 0 0 0 .1"/><material name="green" rgba="0 1 0 1"/></asset>
<worldbody>
  <geom type="plane" size="1 1 1"/><geom type="mesh" mesh="wedge" material="green"/>
  <geom type="box" size=".3 .3 .3" pos="0 0 .31" rgba="1 1 1 0.1"/>
  <site name="a" pos="0 0 .5" group="3"/>
  <body pos="0 0 .2"><joint type="slide"/><site name="b" group="3"/>
    <geom type="capsule" size=".03 .05" euler="90 0 0" rgba="1 0 0 1"/>
    <geom type="ellipsoid" size=".02 .03 .04" rgba="1 0 0 1"/></body>
</worldbody>
<tendon><spatial width=".015" rgba="0 0 1 1"><site site="a"/><site site="b"/></spatial></tendon>
</mujoco>"""  # noqa: E501


def test_capsules_meshes_and_tendons_show_through_glass():
    pixels = np.array(lab.picture(mujoco.MjModel.from_xml_string(MODEL), (200, 150)), int)
    rows = [np.nonzero(3 * pixels[..., hue] > 1.8 * pixels.sum(axis=2))[0] for hue in (2, 0, 1)]
    assert min(map(len, rows)) > 20
    assert rows[0].mean() < rows[1].mean() < rows[2].mean()  # tendon, capsule, mesh, downwards


def test_a_tendon_follows_its_sites_in_the_view():
    motion = Motion(mujoco.MjModel.from_xml_string(MODEL), np.array([[0.0], [0.1], [0.15]]))
    tendon = stage(motion).frames[:, -1]
    assert np.allclose(tendon[:, 2, 3], [0.35, 0.4, 0.425])
    assert np.allclose(np.abs(tendon[:, 2, 2]), [2, 4 / 3, 1])
    sent = np.frombuffer(lab.View(motion).frames, "<f4").reshape(3, -1, 3, 4)
    assert np.allclose(sent[:, -1], tendon[:, :3])
