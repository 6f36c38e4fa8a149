PYTHON ?= python3
UV_VERSION := 0.13.15
UV := .tools/uv/bin/uv
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test test-real fuzz lint lint-platforms format bench snapshots reference

run: $(READY)
	@$(BIN)/hardwon

# The console's tests mostly wait, so there are more workers than cores.
test: $(READY)
	$(BIN)/pytest -q -n $$(($$(getconf _NPROCESSORS_ONLN) + 2)) --dist worksteal

test-real: $(READY)
	$(BIN)/pytest -q tests/real $(if $(ONLY),-k '$(ONLY)')

fuzz: $(READY)
	HARDWON_FUZZ=$(or $(ROUNDS),20) $(BIN)/pytest -q -n auto tests/fuzz

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-platforms: $(READY)
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin

format: $(READY)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

bench: $(READY)
	$(BIN)/python -m tests.bench $(ONLY)

snapshots: $(READY)
	$(BIN)/pytest -q tests/console/*snapshots.py --snapshot-update

reference: $(READY)
	$(BIN)/python -m tests.docs.reference

$(UV):
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/python -m pip install --quiet --disable-pip-version-check uv==$(UV_VERSION)

$(READY): pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --frozen --python .tools/uv/bin/python --reinstall-package hardwon
	@touch $@
