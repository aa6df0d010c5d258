# Short cuts over CMake. On Debian and Ubuntu, each installs the packages that it lacks.
#
#   make            the command and the libraries, in build/
#   make demo       trains a model and shows its predictions
#   make test       every test
#   make install    into PREFIX
#   make bench      a training step beside JAX and PyTorch
#   make accuracy   scores on real tables beside lme4, mgcv, GPBoost, ETS and Theta. TABLES="Milk discrete"
#                   chooses some, and CACHE=1 keeps the mixed models' answers for the next run

BUILD ?= build
PREFIX ?= /usr/local
CMAKE_OPTIONS ?=
JOBS := $(shell getconf _NPROCESSORS_ONLN)

BUILD_PACKAGES = gcc libc6-dev cmake pkg-config libjansson-dev zlib1g-dev
TEST_PACKAGES = libcmocka-dev python3-venv python3-dev git libopenmpi-dev openmpi-bin \
                gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm
R_PACKAGES = r-cran-jsonlite r-cran-lme4 r-cran-mass r-cran-mgcv r-cran-nlme r-cran-survival
PYTHON_OPTIONS = -DBANP_PYTHON=ON -DPython_EXECUTABLE=$(abspath .venv)/bin/python

.PHONY: all demo test install bench accuracy clean build-packages test-packages
MAKEFLAGS += --no-print-directory

all: build-packages
	cmake -S . -B $(BUILD) $(CMAKE_OPTIONS)
	cmake --build $(BUILD) --parallel $(JOBS)

demo: build-packages
	cmake -S . -B $(BUILD) $(CMAKE_OPTIONS)
	cmake --build $(BUILD) --parallel $(JOBS) --target banp
	@scripts/demo $(BUILD)/banp $(BUILD)/demo

test: test-packages .venv/tests.installed
	cmake -S . -B $(BUILD) -DBANP_TESTS=ON $(PYTHON_OPTIONS) $(CMAKE_OPTIONS)
	cmake --build $(BUILD) --parallel $(JOBS) --target all examples
	cd $(BUILD) && ctest --parallel $(JOBS) --output-on-failure
	BANP=$(abspath $(BUILD))/banp PYTHONPATH=$(abspath $(BUILD))/python SCIPY_ARRAY_API=1 \
	    .venv/bin/pytest -q -n $(JOBS) --dist worksteal --durations 10 tests

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

bench: all .venv/bench.installed
	@scripts/install-packages time
	.venv/bin/python bench/training.py --banp $(BUILD)/banp

accuracy: .venv/accuracy/installed
	@scripts/install-packages python3-dev $(R_PACKAGES)
	cmake -S . -B $(BUILD) $(PYTHON_OPTIONS) $(CMAKE_OPTIONS)
	cmake --build $(BUILD) --parallel $(JOBS)
	PYTHONPATH=$(abspath $(BUILD))/python .venv/accuracy/bin/python bench/accuracy/run.py $(TABLES) \
	    $(if $(CACHE),--cache $(BUILD)/accuracy)

clean:
	rm -rf $(BUILD) .venv

build-packages:
	@scripts/install-packages $(BUILD_PACKAGES)

test-packages:
	@scripts/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)

.venv/pyvenv.cfg: | build-packages
	@scripts/install-packages python3-venv
	python3 -m venv .venv

.venv/%.installed: %/requirements.txt .venv/pyvenv.cfg
	.venv/bin/pip install --quiet --disable-pip-version-check --no-compile --requirement $<
	@mkdir -p $(@D) && touch $@

# statsforecast holds pandas back, so the peers have an environment of their own.
.venv/accuracy/installed: bench/accuracy/requirements.txt .venv/tests.installed
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --no-compile --requirement $<
	@touch $@
