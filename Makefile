# Pinocchio, which the tests compare with, has no build for a later Python than .python-version's.
PYTHON ?= $(or $(shell command -v python$$(cat .python-version)),python3)
BIN := .venv/bin

.PHONY: demo test lint bench model-server robot-tools

demo: .venv/.installed
	$(BIN)/lab demo

# The tests start hundreds of processes, so bytecode is kept whatever the environment says.
test: .venv/.installed-dev
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 3 --dist worksteal

# The table in docs/performance.md. With ROWS="check figures", only those rows.
bench: .venv/.installed
	$(BIN)/python benchmarks/features.py --again $(ROWS)

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "lab needs Python 3.14 or later: make PYTHON=python3.14")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

# pip compiles PyBullet, which at -O3 gives the same numbers in a quarter less time than at -O2.
.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	CFLAGS='-O3 -DNDEBUG' CXXFLAGS='-O3 -DNDEBUG' $(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.installed

# A real OpenAI-compatible server and a tiny model, for the tests that need one. PPO's test
# borrows its PyTorch.
model-server: .venv-server/.installed

.venv-server/.installed:
	$(PYTHON) -m venv .venv-server
	.venv-server/bin/pip install --quiet 'torch>=2.16,<3' 'transformers[serving]>=5,<6' pillow requests \
		'stable-baselines3>=2.9,<3'
	.venv-server/bin/python -c "from transformers import pipeline; pipeline('text-generation', 'HuggingFaceTB/SmolLM2-135M-Instruct')"
	@touch $@

# Gazebo's SDF library and ROS 2's build tool, for the tests of exports. It needs micromamba, and
# colcon needs Debian's ament-cmake.
robot-tools: .venv-gazebo/.installed .venv-colcon/.installed

.venv-gazebo/.installed:
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv-gazebo" --channel conda-forge \
		libsdformat=16 sdformat-python=16 gz-tools
	@touch $@

.venv-colcon/.installed:
	$(PYTHON) -m venv .venv-colcon
	.venv-colcon/bin/pip install --quiet colcon-core colcon-ros colcon-cmake catkin_pkg
	@touch $@
