PYTHON ?= python3
BIN := .venv/bin
# One thread a process: torch's threads spin while they wait for a core that another test holds.
# The tests start many processes, so bytecode is kept even where the environment turns that off.
PYTEST := OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n logical --maxprocesses 4 --dist worksteal

.PHONY: run install test test-extras lint docs

run: install
	$(BIN)/sumprog serve

install: .venv/installed

test: .venv/installed-dev
	$(PYTEST) -m "not extra and not slow" $(TESTS)

# Needs pdflatex with booktabs, nginx and PostgreSQL. The tests start their own servers, on loopback.
test-extras: .venv/installed-extras
	$(BIN)/pytest -m extra
	$(PYTEST) -m "slow and not extra"
	$(PYTEST) --postgres -m "not extra and not sqlite" tests/db tests/study \
		--ignore tests/study/experiments --ignore tests/study/core/test_statistics.py

# Needs Node.js and npm, for ESLint.
lint: .venv/installed-dev node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/eslint --max-warnings 0 ui
	$(BIN)/python -X utf8 -m ui.cli.reference | diff docs/commands.md - || { echo "Run: make docs"; exit 1; }

docs: .venv/installed
	$(BIN)/python -X utf8 -m ui.cli.reference > docs/commands.md

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("sumprog needs Python 3.11+. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt
	$(BIN)/pip install --no-deps -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install -r requirements-dev.txt
	touch $@

.venv/installed-extras: .venv/installed-dev requirements-extras.txt
	$(BIN)/pip install -r requirements-extras.txt
	touch $@

node_modules/installed: package.json
	npm install --no-package-lock --ignore-scripts --no-audit --no-fund
	touch $@
