"""Packages, meshes and xacro, as people keep them on disk."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh

import lab
from lab.errors import ParameterError, RobotError
from lab.robot.mesh_file import read_mesh
from lab.robot.shapes import painted
from lab.studies.rigid.judge import Judge
from tests.robot.export.oracles import load_mjcf
from tests.robot.samples import RED, WEDGE, mesh_urdf, write, write_wedge
from tests.support import cart

XACRO = '<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">{}</robot>'
MANIFEST = "<package><name>parts</name></package>"


def mesh_path(file, **options):
    return lab.load_robot(file, **options).link["arm"].visuals[0].geometry.path


def same_points(one, other):
    gaps = np.linalg.norm(one[:, None] - other[None], axis=2)
    return max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 1e-6


@pytest.mark.parametrize(
    ("urdf", "name"),
    [
        ("src/parts/urdf/r.urdf", "package://parts/meshes/my arm.stl"),
        ("src/other/urdf/r.urdf", "package://parts/meshes/my arm.stl"),
        ("src/parts/r.urdf", "package://meshes/my arm.stl"),
        ("src/parts/urdf/r.urdf", "..\\meshes\\my arm.stl"),
        ("src/parts/urdf/r.urdf", "meshes/my arm.stl"),
        ("r.urdf", "URI"),
    ],
)
def test_a_mesh_is_found(urdf, name):
    mesh = write_wedge("src/parts/meshes/my arm.stl").resolve()
    assert mesh_path(mesh_urdf(urdf, name.replace("URI", mesh.as_uri()))).samefile(mesh)


def test_packages_go_by_their_manifest_and_the_search_paths(monkeypatch):
    mesh = write_wedge("far/away/parts-main/arm.stl").resolve()
    write("far/away/parts-main/package.xml", MANIFEST)
    name = "package://parts/arm.stl"
    assert mesh_path(mesh_urdf("far/away/parts-main/urdf/r.urdf", name)) == mesh
    urdf = mesh_urdf("here/r.urdf", name)
    assert mesh_path(urdf) is None
    assert mesh_path(urdf, packages="far").samefile(mesh)
    installed = write_wedge("opt/share/parts/arm.stl").resolve()
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(Path("opt").resolve()))
    assert mesh_path(urdf) == installed
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(Path("far").resolve()))
    assert mesh_path(urdf) == mesh
    with pytest.raises(ParameterError, match="nowhere is not a folder"):
        lab.load_robot(urdf, packages=["nowhere"])


@pytest.mark.parametrize("suffix", ["stl", "obj", "dae", "glb"])
def test_scale_and_colour_survive_every_export(suffix):
    write_wedge(f"source/meshes/arm.{suffix}")
    robot = lab.load_robot(mesh_urdf("source/r.urdf", f"meshes/arm.{suffix}", scale="2 -1 0.5"))
    copies = [lab.export(robot, "urdf", "out/r.urdf").path, "out/pkg/urdf/robot.urdf"]
    lab.export(robot, "ros2", "out/pkg")
    mjcf = lab.export(robot, "mjcf", "out/r.xml").path
    shutil.rmtree("source")
    expected, color = WEDGE * [2, -1, 0.5], None if suffix == "stl" else RED
    for copy in copies:
        [shape] = lab.load_robot(copy).link["arm"].visuals
        assert same_points(shape.geometry.triangles()[0], expected)
        assert painted(shape)[0][1] == color
    model, data = load_mjcf(mjcf)
    for geom in range(2):
        mesh = model.geom_dataid[geom]
        vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
        placed = vertices @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom]
        assert same_points(placed, expected)
    assert (tuple(model.geom_rgba[1]) == RED) == bool(color)


def test_a_collada_file_in_millimetres():
    mesh = write_wedge("arm.dae", scale=1000)
    write(mesh, mesh.read_text().replace("</asset>", '<unit name="mm" meter="0.001"/></asset>', 1))
    [shape] = lab.load_robot(mesh_urdf("r.urdf", "arm.dae")).link["arm"].visuals
    assert same_points(shape.geometry.triangles()[0], WEDGE)


def test_a_mesh_of_two_colours_one_a_single_triangle():
    write("two.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n")
    vertices = "".join(f"v {x} {y} {z}\n" for x, y, z in WEDGE)
    faces = "usemtl red\nf 1 3 2\nf 1 2 4\nf 1 4 3\nusemtl blue\nf 2 3 4\n"
    write("arm.obj", "mtllib two.mtl\n" + vertices + faces)
    model, _ = load_mjcf(lab.export(mesh_urdf("r.urdf", "arm.obj"), "mjcf", "r.xml").path)
    assert {tuple(rgba) for rgba in model.geom_rgba[1:]} == {RED, (0, 0, 1, 1)}


def test_a_damaged_mesh_blocks_only_what_needs_it():
    write_wedge("good.stl"), write("bad.stl", "version https://git-lfs")
    drawn = mesh_urdf("drawn.urdf", "bad.stl", collision="good.stl")
    [finding] = lab.check(drawn)
    assert str(finding).startswith("warning: link 'arm': its mesh bad.stl cannot be read")
    assert lab.simulate(lab.load_robot(drawn), "flat", "mujoco", seconds=0.1)[0].stood
    assert not lab.check(mesh_urdf("solid.urdf", "bad.stl")).ok
    with pytest.raises(RobotError, match=r"link 'arm': its mesh bad\.stl cannot be read"):
        lab.export(drawn, "mjcf", "r.xml")
    assert load_mjcf(lab.export(drawn, "mjcf", "r.xml", meshes="found").path)[0].ngeom == 1


def test_a_missing_visual_mesh_is_a_warning():
    write_wedge("good.stl")
    [finding] = lab.check(mesh_urdf("r.urdf", "gone.dae", collision="good.stl"))
    assert str(finding).startswith("warning: link 'arm': its mesh gone.dae was not found")


@pytest.mark.parametrize("name", ["kuka_iiwa/model.urdf", "racecar/racecar.urdf"])
def test_robots_with_real_meshes(name):
    data = pytest.importorskip("pybullet_data")
    robot = lab.load_robot(Path(data.getDataPath(), name))
    assert not any(shape.missing for _, shape in robot.shapes())
    assert all(trial.stood for trial in lab.simulate(robot, "flat", seconds=0.2))
    pixels = np.array(lab.picture(robot, (80, 60)), int)
    assert (pixels[..., 2] - pixels[..., 0] > 60).mean() > 0.005  # both are partly blue
    model, _ = load_mjcf(lab.export(robot, "mjcf", "r.xml").path)
    assert model.nmesh >= 7
    assert model.body_mass.sum() == pytest.approx(robot.mass)


def test_xacro_with_includes_packages_yaml_and_arguments():
    write("lib/parts-main/package.xml", MANIFEST)
    write("lib/parts-main/sizes.yaml", "reach: 0.25")
    mesh = write_wedge("lib/parts-main/arm.stl")
    macro = """<xacro:macro name="arm" params="name side"><link name="${name}"><visual><geometry>
      <mesh filename="file://$(find parts)/arm.stl"/></geometry></visual></link>
      <joint name="to_${name}" type="fixed"><parent link="bâse"/><child link="${name}"/>
      <origin xyz="${side * sizes['reach']} 0 $(optenv LAB_UNSET 3)"/></joint></xacro:macro>"""
    declaration = '<?xml version="0.0" encoding="cp1252"?>'
    write("robot/inc/arm.xacro", (declaration + XACRO.format(macro)).encode("cp1252"))
    body = """<xacro:arg name="side" default="1"/><xacro:include filename="inc/arm.xacro"/>
      <xacro:property name="sizes" value="${xacro.load_yaml('$(find parts)/sizes.yaml')}"/>
      <link name="bâse"/><xacro:arm name="arm" side="$(arg side)"/>"""
    file = write("robot/r.urdf.xacro", ("\r\n" + XACRO.format(body)).encode("utf-8-sig"))
    robot = lab.load_robot(file, "lib", {"side": -2})
    assert robot.joint["to_arm"].origin.xyz == (-0.5, 0, 3)
    assert robot.link["arm"].visuals[0].geometry.path.samefile(mesh)
    with pytest.raises(RobotError, match="package 'parts' was not found"):
        lab.load_robot(file)
    with pytest.raises(ParameterError, match="Did you mean 'side'"):
        lab.load_robot(file, "lib", {"sied": 2})
    run = lab.export_robot(file, to="urdf", packages=["lib"], xacro_args={"side": 4})
    shutil.rmtree("lib")
    kept = lab.load_robot(run.folder / run.summary["metrics"]["urdf"])
    assert kept.joint["to_arm"].origin.xyz == (1, 0, 3)
    assert same_points(kept.link["arm"].visuals[0].geometry.triangles()[0], WEDGE)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<link name="${absent}"/>', "name 'absent' is not defined"),
        ('<xacro:include filename="gone.xacro"/>', "No such file.*gone.xacro"),
        ('<xacro:include filename="entity.xacro"/>', "in entity.xacro.*XML entity 'a'"),
        ('<xacro:macro name="m"><xacro:m/></xacro:macro><xacro:m/>', "recursion"),
        ('<link name="a"/><link name="b"/>', "once expanded.*2 root links"),
    ],
)
def test_broken_xacro(body, message):
    write("entity.xacro", '<!DOCTYPE r [<!ENTITY a "aaaa">]>' + XACRO.format("&a;"))
    with pytest.raises(RobotError, match=message):
        lab.load_robot(write("r.xacro", XACRO.format(body)))


def test_xacro_that_never_ends(monkeypatch):
    monkeypatch.setattr("lab.robot.xacro.TIME_LIMIT_S", 0.5)
    with pytest.raises(RobotError, match="still expanding"):
        lab.load_robot(write("r.xacro", XACRO.format('<link name="${9**9**9}"/>')))


def test_what_a_model_wrote_is_not_expanded_and_names_no_outside_file():
    with pytest.raises(RobotError, match="unexpanded xacro"):
        lab.load_robot(write("r.urdf", XACRO.format('<link name="${1 + 1}"/>')))
    outside = write_wedge("private.stl").resolve()
    write("run/summary.json", "{}"), write_wedge("run/input/own.stl")
    design = Path("run/designs/design_01/final.urdf")
    assert mesh_path(mesh_urdf(design, "../../input/own.stl"))
    (design.parent / "link.stl").symlink_to(outside)
    for name in (outside, "../../../private.stl", "link.stl", f"package://x/{outside}"):
        assert mesh_path(mesh_urdf(design, name)) is None
    urdf = lab.compile_spec(cart()).to_urdf()
    for old, new in [
        ("<color ", '<texture filename="/private.png"/><color '),
        ("</robot>", '<gazebo><plugin filename="/private.so"/></gazebo></robot>'),
    ]:
        verdict = Judge("xml", "mujoco")(urdf.replace(old, new))
        assert "names the file '/private" in str(verdict.findings)


def test_a_spec_with_a_mirrored_mesh_part():
    write_wedge("fin.stl", scale=1000)
    fin = {"name": "fin", "parent": "deck", "shape": "mesh", "file": "fin.stl", "scale": 0.001}
    spec = cart()
    spec["parts"].append(fin | {"at": [0, 1, 1], "direction": "left", "mirror": "y"})
    robot = lab.compile_spec(spec, folder=".")
    solid = trimesh.convex.convex_hull(WEDGE)
    assert robot.link["fin_left"].mass == pytest.approx(600 * solid.volume)
    assert robot.link["fin_left"].inertial.tensor == pytest.approx(600 * solid.moment_inertia)
    lab.export(robot, "stl", "parts")
    left, right = (trimesh.load_mesh(f"parts/fin_{side}.stl") for side in ("left", "right"))
    assert same_points(left.vertices, WEDGE - [0.15, 0, 0.05])
    assert same_points(right.vertices, left.vertices * [1, -1, 1])
    assert right.volume == pytest.approx(solid.volume)
    with pytest.raises(RobotError, match=r"part 'fin'.*names a mesh file"):
        lab.compile_spec(spec)
    del spec["parts"][-1]["scale"]
    with pytest.raises(RobotError, match=r"300 m across.*0\.001"):
        lab.compile_spec(spec, folder=".")


def test_an_obj_file_keeps_its_first_vertex_behind_a_byte_order_mark(workspace):
    (file := workspace / "part.obj").write_text(
        "v 9 0 0\nv 0 1 0\nv 0 0 1\nv 1 1 1\nf 1 2 3\n", "utf-8-sig"
    )
    assert read_mesh(file).whole.vertices[0].tolist() == [9, 0, 0]


@pytest.mark.parametrize("name", ["arm.toml", "arm.json"])
def test_a_file_in_a_windows_code_page_says_how_to_save_it(workspace, name):
    (workspace / name).write_text('{"name": "café"}', "cp1252")
    with pytest.raises(lab.LabError, match="Save it as UTF-8"):
        lab.load_robot(name)
