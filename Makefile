PYTHON ?= python3
BIN := .venv/bin

.PHONY: train serve test test-slow lint check-page install bench test-levels generalist minimax translations

train: install
	$(BIN)/duel train $(ARGS)

serve: install
	$(BIN)/duel serve $(ARGS)

test: install
	$(BIN)/pytest -q -n 2 --dist loadfile -m "not slow"

test-slow: install
	$(BIN)/pytest -q -n 2 --dist loadfile -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check-page: node_modules/installed
	npm run lint
	npm test

bench: install .venv-peers/installed
	$(BIN)/python benchmarks/run_all.py --peers .venv-peers/bin/python --beside "$(BESIDE)"

# These make the package's own data again.
test-levels: install
	$(BIN)/python -m duel_agents.evaluation.levels.sets

generalist: install
	$(BIN)/python -m duel_training.trainers.generalist

minimax: install
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m duel_training.trainers.minimax

translations: install
	$(BIN)/python -m duel_cli.catalogue

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -c constraints.txt -e ".[dev]"
	touch $@

node_modules/installed: package.json package-lock.json
	npm ci
	touch $@

# The peers get an environment of their own: they pin other versions of our dependencies.
.venv-peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install -r benchmarks/peers.txt
	touch $@
