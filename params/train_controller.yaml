# lab run train_controller -f params/train_controller.yaml
design: stairs  # or a design_continuum run
dimensions: {rise: 0.025}
rounds: 2  # a failure goes back to the designer once
