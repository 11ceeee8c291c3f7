PYTHON ?= $(shell command -v python3.11 || echo python3)
PORT ?= 8000
BIN = .venv/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable
# Three even on two cores, since many tests wait on a server.
SHARED = --numprocesses=3 --dist=worksteal

.PHONY: demo test lint bench messages

demo: .venv/installed
	$(BIN)/python manage.py demo --port $(PORT)

# The second pass repeats the database tests on PostgreSQL.
test: .venv/installed-train,test
	$(BIN)/pytest $(SHARED)
	TEST_DATABASE=postgresql $(BIN)/pytest $(SHARED)

lint: .venv/installed-train,test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-train,test,bench
	$(BIN)/python -m benchmarks

messages: .venv/installed-train,test
	$(BIN)/python -m tools.catalogue

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-%: pyproject.toml requirements.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	touch $@ .venv/installed
