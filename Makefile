PYTHON ?= python3
BIN = .venv/bin
PIP = $(BIN)/python -m pip install --quiet --disable-pip-version-check
# Each core has a worker, so the numerical libraries get no threads of their own.
PYTEST = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

.PHONY: demo test test-all lint pins

demo: .venv/installed
	$(BIN)/collolab demo $(ARGS)

test: .venv/installed-dev
	$(PYTEST) --quick $(ARGS)

test-all: .venv/installed-dev
	$(PYTEST) $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pins: .venv/installed-dev
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --extra text pyproject.toml -o requirements.txt

.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit("Collolab needs Python 3.11 or later. Try: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	@echo "Installing into .venv. The first time, this takes a few minutes."
	$(PIP) -r requirements.txt -e ".[text]"
	@$(BIN)/python -m compileall -q collolab collocations survey evaluation
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(PIP) -c requirements.txt -r requirements-dev.txt -e ".[text,postgres,cluster]"
	@# It asks for an older pandas, and works with ours.
	$(PIP) --no-deps association-measures==0.3.2
	@touch $@
