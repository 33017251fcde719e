# The baseline on one task of each kind: a design, and a controller for it. No key is needed.
stages:
  - notebook: design_continuum
    params: {designs: 1}
    grid:
      task: [button, grasp, flat_ground, drawer]
  - notebook: train_controller
