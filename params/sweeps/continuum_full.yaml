# Every task three times, with a controller for each design. It takes hours: try --dry-run first.
stages:
  - notebook: design_continuum
    params: {max_cost_usd: 50}
    grid:
      model: [builtin, gpt-4o]
      task: [button, surface, pipe, grasp, grasp_zero_gravity, grasp_delicate, dynamic_catch_2d, flat_ground, stairs, obstacle, gap, tunnel, drawer, brushing]
      seed: [0, 1, 2]
  - notebook: train_controller
