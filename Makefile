PYTHON ?= python3
BIN := .venv/bin
LOCK := requirements-dev.lock

.PHONY: demo test check docs bench lock

demo: .venv/runtime.stamp
	$(BIN)/kb lint
	$(BIN)/kb graph THEORY-319
	$(BIN)/kb verify

test: .venv/dev.stamp
	$(BIN)/pytest -n auto

check: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict kb
	$(BIN)/lint-imports

docs: .venv/dev.stamp
	$(BIN)/kb rule --format markdown > docs/rules.md
	$(BIN)/python scripts/command_reference.py > docs/commands.md
	$(BIN)/kb graph THEORY-319 -o docs/graph.svg

bench: .venv/runtime.stamp
	$(BIN)/python benchmarks/speed.py $(WHAT)

lock: .venv/dev.stamp
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file $(LOCK)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/runtime.stamp: pyproject.toml $(LOCK) | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint $(LOCK) --editable .
	touch $@

.venv/dev.stamp: .venv/runtime.stamp
	$(BIN)/pip install --quiet --requirement $(LOCK)
	touch $@
