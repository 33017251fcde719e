# What features.py times. X stands for each value of `sizes`: a small input, then one ten times as large.
# `python` and `notebook` are code, the second in IPython with its displays; `command` follows `lab`.
# A `stage` gets those three from its `params`. `widget` is code too, with `studio` and `press(panel, button)`.
# To save time, a stage's large input goes only through Python and the command, or the ways in `large`.
help:
  python: pass
  command: --help
init:
  command: init fresh
tasks:
  python: lab.load_task("drawer")
  command: tasks
check:
  sizes: &robots {12 joints: legs4.urdf, 120 joints: legs40.urdf}
  python: assert lab.check("X").ok
  command: check X
  notebook: lab.check("X")
export to MJCF:
  sizes: *robots
  python: lab.export(lab.repair(lab.load_robot("X"))[0], "mjcf", "out.xml")
  command: export X --to mjcf --out out.xml --repair
picture and view:
  sizes: *robots
  python: lab.picture(lab.load_robot("X"))
  notebook: lab.show(lab.load_robot("X"))
  widget: lab.View("X").move({})
design_robot:
  sizes: {6 joints: a 6-joint arm, 64 joints: a robot with 12 legs and four 7-joint arms}
  stage: design_robot
  params: {prompt: X}
  widget: studio.designer.prompt.value = "X"; press(studio.designer, "design")
design_suite:
  sizes: {1 request: dog, 10 requests: "dog,box_on_wheels,hexapod,spider,tripod,rover,tricycle,truck,vacuum,flat_cart"}
  command: run design_suite -p cases X
stress_test, standing in MuJoCo:
  sizes: *robots
  stage: stress_test
  params: {robot: X, rollouts: 0, terrains: flat, engine: mujoco}
export_robot:
  sizes: *robots
  stage: export_robot
  params: {robot: X}
gait search:
  sizes: {48 rollouts: 48, 480 rollouts: 480}
  python: lab.move("legs4.urdf", "flat", "mujoco", rollouts=X, seconds=2)
arm test:
  python: lab.arm_test("ur5")
derive and solve IK:
  sizes: {"100,000 poses": 100000, "1,000,000 poses": 1000000}
  python: arm = lab.load_robot("ur5").chain(); lab.derive_ik(arm).solve(arm.forward(arm.sample(X, 0)))
IK view:
  widget: lab.view_ik("ur5")
score_ik:
  sizes: {"1,000 poses": 1000, "10,000 poses": 10000}
  python: >-
    arm = lab.load_robot("ur5").chain();
    assert lab.score_ik(lab.derive_ik(arm, compiled=False).source, arm, samples=X).solved
solve_ik:
  sizes: {1 task: 0-0-Position, 10 tasks: "0-0-Position,1-1-Position,2-2-Position,3-3-Position,4-4-Position,5-5-Position,0-1-Position,0-1-Transform,1-2-Position,1-2-Transform"}
  stage: solve_ik
  large: [python]
  params: {robot: ur5, tasks: X}
design_continuum:
  sizes: {1 design: 1, 10 designs: 10}
  stage: design_continuum
  large: [python]
  params: {task: button, designs: X}
  widget: studio.soft.designs.value = X; press(studio.soft, "start")
train_controller:
  sizes: {drawer: drawer}
  python: assert lab.train_controller("X").verified
Gymnasium:
  sizes: {200 steps: 200, "2,000 steps": 2000}
  python: |
    env = lab.make_env("drawer"); env.reset(seed=0)
    for _ in range(X):
        if any(env.step(0 * env.action_space.sample())[2:4]): env.reset()
sweep, dry run:
  sizes: {100 cells: grid100.yaml, "1,000 cells": grid1000.yaml}
  command: sweep X --dry-run
tables and history:
  runs: &runs {20 runs: 20, 200 runs: 200}
  python: lab.load_runs(); lab.load_runs(table="rounds")
  widget: studio.go_to(studio.history)
leaderboard:
  runs: *runs
  python: lab.leaderboard()
  command: leaderboard
  widget: studio.go_to(studio.leaders)
review list:
  runs: *runs
  command: review
figures:
  runs: *runs
  command: figures
  notebook: "[display(plot) for plot in lab.explore().values()]"
