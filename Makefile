PYTHON ?= python3
BIN := .venv/bin
PIP_INSTALL := $(BIN)/pip install -c constraints.txt
LIST_DEPENDENCIES := import tomllib; \
	print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")
ONLY_FOR_TRAINING := ^(sb3-contrib|stable-baselines3|tensorboard|torch)

.PHONY: train serve test test-slow lint check-page docs tutorial commands install bench
.PHONY: test-levels generalist minimax translations

# These two install only what they need. The other targets install the tools for development too.
train: .venv/for-training
	$(BIN)/duel train $(ARGS)

serve: .venv/for-page
	$(BIN)/duel serve $(ARGS)

test: install
	$(BIN)/pytest -q -n 2 --dist loadfile -m "not slow"

test-slow: install
	$(BIN)/pytest -q -n 2 --dist loadfile -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy tools
	$(BIN)/lint-imports

check-page: node_modules/installed
	npm run lint
	npm test

# The manual as a site, in site/. A broken link, or any other warning, fails the build.
docs: install
	$(BIN)/python tools/build_manual.py

# These two write pages of the manual again, from their sources.
tutorial: install
	$(BIN)/python tools/tutorial.py

commands: install
	$(BIN)/python tools/command_reference.py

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
	$(PIP_INSTALL) -e ".[dev]"
	touch .venv/for-page .venv/for-training $@

.venv/for-training: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP_INSTALL) -e .
	touch .venv/for-page $@

# The page needs no PyTorch, which is most of the download.
.venv/for-page: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -c '$(LIST_DEPENDENCIES)' | grep -Ev '$(ONLY_FOR_TRAINING)' > .venv/page.txt
	$(PIP_INSTALL) -r .venv/page.txt
	$(PIP_INSTALL) --no-deps -e .
	touch $@

node_modules/installed: package.json package-lock.json
	npm ci
	touch $@

# The peers get an environment of their own: they pin other versions of our dependencies.
.venv-peers/installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install -r benchmarks/peers.txt
	touch $@
