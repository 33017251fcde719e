# conda env create -f environment.yml, in a clone.
# pip compiles pybullet with conda-forge's compiler. conda-forge's mujoco and openai lag.
name: lab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - cxx-compiler
  - pip
  - pip:
      - --editable .[pybullet]
