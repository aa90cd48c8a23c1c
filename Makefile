# Everything is built and installed under build/, except for Debian's packages. The README says what each target does.
.NOTPARALLEL:
.PHONY: demo demo-with test test-full lint bench host sycl setup clean

export PATH := $(CURDIR)/build/venv/bin:$(PATH)
export PYTHONDONTWRITEBYTECODE := 1
ICPX = $(shell PATH="$(CURDIR)/build/dpcpp/bin:$$PATH" command -v icpx)
JOBS ?= $(shell nproc)
# conda-forge's icpx finds neither a standard library nor Debian's libraries by itself, so it takes those of g++.
WITH_SYCL = -DCMAKE_CXX_COMPILER=$(ICPX) \
	-DCMAKE_CXX_FLAGS="--gcc-install-dir=$(dir $(shell g++ -print-libgcc-file-name)) --sysroot=/"

# The command has the CPU back end, and CUDA wherever there is a card. For another GPU it is built with SYCL too.
demo:
	tools/setup.sh program
	@if ! nvidia-smi -L >/dev/null 2>&1 && ls /dev/dri/renderD* >/dev/null 2>&1 && tools/setup.sh sycl; \
	then $(MAKE) demo-with OPTIONS='$$(WITH_SYCL)'; else $(MAKE) demo-with; fi

demo-with:
	cmake --preset demo $(OPTIONS)
	cmake --build --preset demo -j $(JOBS)
	build/demo/cli/tandem check

setup:
	tools/setup.sh program tests python
	@tools/setup.sh sycl || echo "SKIPPED: SYCL, since neither icpx nor micromamba is installed"
	@tools/setup.sh gcc13 || echo "SKIPPED: GCC 13, since micromamba is not installed"

host: setup
	cmake --preset host
	cmake --build --preset host -j $(JOBS)

sycl: setup
	$(if $(ICPX),cmake --preset sycl $(WITH_SYCL))
	$(if $(ICPX),cmake --build --preset sycl -j $(JOBS))

test: host sycl
	pytest -n $(JOBS) --dist worksteal -m "not slow"

test-full: host sycl
	tools/setup.sh full
	$(if $(ICPX),cmake --preset sycl-all $(WITH_SYCL))
	$(if $(ICPX),cmake --build --preset sycl-all -j $(JOBS))
	pytest -n $(JOBS) --dist worksteal

lint: host
	tools/lint.sh

bench: host sycl
	cmake --build --preset host -j $(JOBS) --target benchmarks
	$(if $(ICPX),cmake --build --preset sycl -j $(JOBS) --target benchmarks)
	(for each in build/*/bench/bench_*; do $$each || exit; done; \
	 for each in python python_cuda frameworks categorical; do PYTHONPATH=build/host/python python bench/$$each.py || exit; done) > build/bench.csv
	python bench/report.py build/bench.csv

clean:
	rm -rf build
