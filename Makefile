# A thin front for CMake. Each target first installs the Debian packages that it needs.
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_OPTIONS ?=
COMPILERS ?= gcc-11 clang-13

.PHONY: all demo package test fuzz lint compilers bench clean

all:
	@scripts/install-packages build
	@cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_OPTIONS)
	@cmake --build $(BUILD) --parallel $(JOBS) -- $(if $(wildcard $(BUILD)/build.ninja),,--no-print-directory)

demo: all
	@scripts/install-packages demo
	$(CC) -O2 -g -pthread examples/crash.c -o $(BUILD)/crash
	$(BUILD)/clew run -- $(BUILD)/crash; test $$? -eq 139

package: all
	@scripts/install-packages package
	cd $(BUILD) && cpack

test:
	@scripts/install-packages build package test
	@$(MAKE) --no-print-directory all CMAKE_OPTIONS="-DCLEW_BUILD_TESTS=ON $(CMAKE_OPTIONS)"
	cd $(BUILD) && ctest --verbose

fuzz:
	@scripts/install-packages build test
	tests/fuzz/run $(FUZZ_OPTIONS)

lint: all
	@scripts/install-packages test fuzz lint
	scripts/lint $(BUILD)

compilers:
	@scripts/install-packages build compilers
	scripts/check-compilers $(BUILD) $(COMPILERS)

bench: all
	@scripts/install-packages test bench
	/usr/bin/python3 bench/main.py --build $(BUILD) $(BENCH_OPTIONS)

clean:
	rm -rf $(BUILD)
