# Everything is built and installed under build/, except for Debian's packages. The README says what each target does.
.NOTPARALLEL:
.PHONY: demo test test-full lint bench host sycl setup clean

export PATH := $(CURDIR)/build/venv/bin:$(PATH)
ICPX = $(shell PATH="$(CURDIR)/build/dpcpp/bin:$$PATH" command -v icpx)
JOBS ?= $(shell nproc)
CONFIGURE = cmake -S . -G Ninja -DTANDEM_PROGRAM=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
	-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DCMAKE_CUDA_FLAGS_RELEASE=-O2
# conda-forge's icpx would otherwise look for the standard library, and for Debian's libraries, in its own tree.
WITH_SYCL = -DCMAKE_CXX_COMPILER=$(ICPX) -DCMAKE_CXX_FLAGS="--gcc-toolchain=/usr --sysroot=/" -DTANDEM_CUDA=OFF

# An NVIDIA card takes CUDA, another GPU SYCL, and any other machine the CPU back end.
demo:
	tools/setup.sh program
	@if nvidia-smi -L >/dev/null 2>&1 && command -v nvcc >/dev/null; then $(MAKE) demo-with OPTIONS=-DTANDEM_CUDA=ON; \
	elif ls /dev/dri/renderD* >/dev/null 2>&1 && tools/setup.sh sycl; then $(MAKE) demo-with OPTIONS='$$(WITH_SYCL)'; \
	else $(MAKE) demo-with OPTIONS=-DTANDEM_CUDA=OFF; fi

demo-with:
	$(CONFIGURE) -B build/demo $(OPTIONS)
	cmake --build build/demo -j $(JOBS) --target tandem
	build/demo/cli/tandem check

setup:
	tools/setup.sh program tests python
	@tools/setup.sh sycl || echo "SKIPPED: SYCL, since neither icpx nor micromamba is installed"

host: setup
	$(CONFIGURE) -B build/host -DTANDEM_TESTS=ON -DTANDEM_PYTHON=ON -DTANDEM_SYCL=OFF -DPython_EXECUTABLE=$(CURDIR)/build/venv/bin/python
	cmake --build build/host -j $(JOBS)

sycl: setup
	$(if $(ICPX),$(CONFIGURE) -B build/sycl -DTANDEM_TESTS=ON -DTANDEM_CPU=OFF -DTANDEM_PROGRAM=OFF $(WITH_SYCL))
	$(if $(ICPX),cmake --build build/sycl -j $(JOBS))

test: host sycl
	PYTHONDONTWRITEBYTECODE=1 pytest -n $(JOBS) --dist worksteal -m "not slow"

test-full: host sycl
	tools/setup.sh full
	PYTHONDONTWRITEBYTECODE=1 pytest

lint: setup
	tools/lint.sh

bench: host sycl
	cmake --build build/host -j $(JOBS) --target benchmarks
	$(if $(ICPX),cmake --build build/sycl -j $(JOBS) --target benchmarks)
	(for each in build/*/bench/bench_*; do $$each || exit; done; PYTHONPATH=build/host/python python bench/python.py) > build/bench.csv
	python bench/report.py build/bench.csv

clean:
	rm -rf build
