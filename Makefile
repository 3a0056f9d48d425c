# `make compile` and `make test` need only Python 3.11 or later: each sets up .venv first.

# The one out/ enforces on each of these releases.
KUBERNETES ?= 1.34,1.35,1.36,1.37
PYTHON ?= $(firstword $(foreach name,python3 python3.13 python3.12 python3.11, \
	$(shell $(name) -c 'import sys; sys.version_info >= (3, 11) and print(sys.executable)' 2>/dev/null)))

BIN := .venv/bin
INSTALLED := .venv/installed
# One patch version of each release that conda-forge has. `vapc test --live` looks in this folder too.
SERVER_VERSIONS := 1.30.3 1.31.4 1.32.3 1.33.4 1.34.3
SERVER_CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/vapc/kubernetes

.PHONY: compile drift test test-language test-live test-install lint servers snapshots reference lock help

compile: $(INSTALLED) ## Compile policies/ to out/
	$(BIN)/vapc compile --kubernetes $(KUBERNETES)

drift: $(INSTALLED) ## Fail if out/ is not what policies/ compiles to
	$(BIN)/vapc compile --kubernetes $(KUBERNETES) --check

test: $(INSTALLED) ## Test the policies, then vapc itself, with no cluster
	$(BIN)/vapc test policies --kubernetes $(KUBERNETES) --coverage --fail-under 100
	$(BIN)/pytest -q -n auto

test-live: $(INSTALLED) servers ## Test the policies, then vapc itself, on throwaway API servers
	$(BIN)/vapc test policies --live
	VAPC_REQUIRE_LIVE=1 $(BIN)/pytest -q -m live

test-language: $(INSTALLED) ## Compare the compiler with the tests' interpreter on many new cases
	VAPC_LONG=$(or $(VAPC_LONG),30) $(BIN)/pytest -q tests/language

test-install: $(INSTALLED) ## Install vapc from a wheel and from git, on each supported Python
	$(BIN)/pytest -q -n auto -m install

lint: $(INSTALLED) ## Check the policies, and the code's style, types and layers
	$(BIN)/vapc lint --kubernetes $(KUBERNETES) policies
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

servers: ## Fetch etcd and the Kubernetes binaries from conda-forge, if micromamba is at hand
	@command -v micromamba >/dev/null || { echo "No micromamba: using the binaries already here."; exit 0; }; \
	for version in $(SERVER_VERSIONS); do \
		prefix="$(SERVER_CACHE)/$${version%.*}"; \
		test -x "$$prefix/bin/kube-apiserver" || micromamba create -qy -p "$$prefix" -c conda-forge \
			etcd kubernetes-server=$$version kubernetes-client=$$version || exit; \
	done

snapshots: $(INSTALLED) ## Accept changed manifests and decisions as the new snapshots
	$(BIN)/pytest -q --snapshot-update

reference: $(INSTALLED) ## Write the docs' tables again from the models
	$(BIN)/python -m tools.reference
	$(BIN)/python -m tools.document_libraries

lock: $(INSTALLED) ## Pin the development versions again
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --extra dev --no-annotate \
		--custom-compile-command "make lock" -o requirements-dev.txt pyproject.toml

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "%-14s%s\n", $$1, $$2}' Makefile

$(INSTALLED): pyproject.toml requirements-dev.txt
	$(if $(PYTHON),,$(error Python 3.11 or later is needed; name one with PYTHON=/path/to/python))
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check -r requirements-dev.txt -e .
	$(BIN)/python -m compileall -q compiler
	touch $@
