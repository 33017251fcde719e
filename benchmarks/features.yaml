# What features.py times. X stands for each value of `sizes`: a small input, then one ten times as large.
# `python` and `notebook` are code, the second in IPython with its displays; `command` follows `lab`.
# A `stage` gets those three from its `params`. `widget` is code too, with `studio` and `press(panel, button)`.
# A feature is left out if the package that it `needs` is not installed.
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
  notebook: 'run_cells("design_suite", {"cases": "X"})'
stress_test, standing in MuJoCo:
  sizes: *robots
  stage: stress_test
  params: {robot: X, rollouts: 0, terrains: flat, engine: mujoco}
export_robot:
  sizes: *robots
  stage: export_robot
  params: {robot: X}
gait search, as stress_test:
  sizes: &rollouts {48 rollouts: 48, 480 rollouts: 480}
  stage: stress_test
  params: {robot: legs4.urdf, rollouts: X, terrains: flat, engine: mujoco}
body tuning:
  sizes: *rollouts
  python: lab.tune_body(lab.move("legs4.urdf", "flat", "mujoco", rollouts=48, seconds=2)[0], "mujoco", rollouts=X)
race:
  sizes: {2 robots: 2, 20 robots: 20}
  python: >-
    gait = lab.move("legs4.urdf", "flat", "mujoco", rollouts=48, seconds=2)[0].controller;
    race = lab.race(["legs4.urdf"] * X, controllers=[gait] * X)
  notebook: >-
    gait = lab.move("legs4.urdf", "flat", "mujoco", rollouts=48, seconds=2)[0].controller;
    lab.show(lab.race(["legs4.urdf"] * X, controllers=[gait] * X))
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
  sizes: {6 tasks: 1, 36 tasks: 6}
  stage: solve_ik
  params: {robot: ur5, max_joints: X}
  widget: studio.ik.joints.value = X; press(studio.ik, "start")
import from LLM-IK:
  sizes: {3 solvers: llm_ik3, 30 solvers: llm_ik30}
  command: import X
design_continuum:
  sizes: {1 design: 1, 10 designs: 10}
  stage: design_continuum
  params: {task: button, designs: X}
  widget: studio.soft.designs.value = X; press(studio.soft, "start")
train_controller:
  sizes: {drawer: drawer}
  stage: train_controller
  params: {design: X}
  widget: >-
    studio.soft.task.value, studio.soft.designs.value = "X", 1;
    press(studio.soft, "start"); press(studio.soft, "train")
PPO:
  sizes: {"2,048 steps": 2048, "20,480 steps": 20480}
  needs: stable_baselines3
  python: lab.train_ppo("drawer", X)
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
fine-tuning data:
  runs: *runs
  python: lab.export_dataset("data")
review list:
  runs: *runs
  command: review
  widget: studio.go_to(studio.reviews)
figures:
  runs: *runs
  command: figures
  notebook: "[display(plot) for plot in lab.explore().values()]"
