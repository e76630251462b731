PYTHON ?= python3
CORES ?= all
VENV := .venv
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)

INSTALL := $(VENV)/bin/uv pip install --quiet --python $(VENV) --compile-bytecode
PIN := $(VENV)/bin/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate

.PHONY: demo papers test test-slow test-sample lint format bench pins

demo: $(VENV)/.base
	snakemake --cores $(CORES)

papers: $(VENV)/.base
	snakemake --cores $(CORES) papers

test: $(VENV)/.base
	$(VENV)/bin/pytest -m "not slow and not slurm"

test-slow: $(VENV)/.base
	$(VENV)/bin/pytest -m slow

test-sample: $(VENV)/.base
	$(VENV)/bin/pytest -m sample

lint: $(VENV)/.base
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy

format: $(VENV)/.base
	$(VENV)/bin/ruff check --fix-only --quiet .
	$(VENV)/bin/ruff format --quiet .

bench: $(VENV)/.bench
	$(VENV)/bin/python -m benchmarks $(ARGS)

pins: $(VENV)/bin/uv
	$(PIN) pyproject.toml --extra dev -o envs/requirements.txt
	$(PIN) pyproject.toml --extra bench -c envs/requirements.txt -o envs/bench.txt

$(VENV)/bin/uv:
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet uv==0.14.0

$(VENV)/.base: envs/requirements.txt pyproject.toml | $(VENV)/bin/uv
	$(INSTALL) -r envs/requirements.txt -e .
	touch $@

$(VENV)/.bench: envs/bench.txt $(VENV)/.base
	$(INSTALL) -r envs/bench.txt
	touch $@
