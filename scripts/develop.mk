# Targets for trying out and developing the project. `make help` prints the lines that start with ##.

PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
JOBS ?= $(shell nproc)

# Work goes on in a second make, which sees the packages that were just installed.
in_parallel = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) --output-sync=target
need = @$(PACKAGES) install build $(1)

.PHONY: help demo demo-plain examples test test-ui test-cross cross-files test-programs bench fuzz \
	test-fuzz lint lint-files format

help:
	@sed -n 's/^## //p' $(filter-out %.d,$(MAKEFILE_LIST))

## make demo       record a plain and an annotated example, and show their leaks
demo:
	$(call need)
	$(call need,demo) || echo "The demo goes on without them."
	@$(MAKE) $(in_parallel) all $(BUILD)/examples/refcount
	@if command -v $(firstword $(CXX)) >/dev/null; then $(MAKE) demo-plain; fi
	@printf '\nC with annotations in its retain and release functions:\n'
	$(TRACK) run -o $(BUILD)/demo.db -- $(BUILD)/examples/refcount
	$(TRACK) report $(BUILD)/demo.db
	$(TRACK) report $(BUILD)/demo.db -o $(BUILD)/demo.html
	@if command -v dot >/dev/null; then $(TRACK) lineage $(BUILD)/demo.db -o $(BUILD)/demo.svg && \
		echo "The picture of who holds what is in $(BUILD)/demo.svg"; fi
	@echo "Open $(BUILD)/demo.html in a browser for the whole report."

demo-plain: $(BUILD)/examples/hud
	@printf '\nPlain C++, with no annotations:\n'
	$(TRACK) run -o $(BUILD)/demo-plain.db --cycle-on menu -- $<
	$(TRACK) report $(BUILD)/demo-plain.db

## make examples   build the examples into build/examples
examples: $(BUILD)/examples/hud $(BUILD)/examples/refcount $(BUILD)/examples/engine

$(BUILD)/examples/refcount: $(BUILD)/obj/examples/refcount.o
$(BUILD)/examples/engine: $(call objects,examples/engine,obj)

# It needs nothing of ours.
$(BUILD)/examples/hud: examples/hud.cpp
	@mkdir -p $(@D)
	$(call quiet,CXX) $(CXX) -std=c++17 -O2 -g -Wall -Wextra $(if $(WERROR),-Werror) $< -o $@

# Examples are recorded, and the heap of a program with a sanitizer cannot be seen.
$(BUILD)/obj/examples/%.o: SANITIZERS :=

$(BUILD)/examples/%: $(SHARED_LIBRARY)
	@mkdir -p $(@D)
	$(call quiet,LINK) $(CC) $(CFLAGS) $(filter %.o,$^) $(LDFLAGS) -L$(BUILD)/lib -ltrack -pthread \
		-Wl,-rpath,'$$ORIGIN/../lib' -o $@

## make test       run the tests; ONLY=topic chooses some, SANITIZE=1 adds ASan and UBSan
TOPICS = $(or $(ONLY),*)
CHOSEN_UNIT_TESTS = $(basename $(notdir $(wildcard $(TOPICS:%=tests/unit/test_%.c))))
CHOSEN_PYTESTS = $(wildcard $(TOPICS:%=tests/test_%.py))

test:
	$(if $(CHOSEN_UNIT_TESTS)$(CHOSEN_PYTESTS),,$(error No tests are named $(ONLY)))
	$(call need,demo test)
	@$(MAKE) $(in_parallel) all examples $(CHOSEN_UNIT_TESTS:%=run/%)
	$(if $(CHOSEN_PYTESTS),@BUILD=$(BUILD) $(PYTHON) -m pytest -q -n $(JOBS) $(CHOSEN_PYTESTS))

## make test-ui    drive the HTML page in Chromium and Firefox, and the live panel in tmux
test-ui:
	$(call need,demo ui)
	@$(MAKE) $(in_parallel) all
	@BUILD=$(BUILD) $(PYTHON) -m pytest -q -n $(JOBS) --dist loadgroup tests/ui

## make test-cross compile for aarch64 on x86-64, and record aarch64 programs under qemu-user
CROSS := aarch64-linux-gnu-
test-cross:
	$(call need,test cross)
	@$(MAKE) $(in_parallel) all
	@$(MAKE) $(in_parallel) cross-files BUILD=$(BUILD)/aarch64 CC=$(CROSS)gcc AR=$(CROSS)ar \
		OBJCOPY=$(CROSS)objcopy CFLAGS=-O0 CPPFLAGS='$(HOST_UNWIND)'
	@BUILD=$(BUILD) $(PYTHON) -m pytest -q -n $(JOBS) tests/cross

# Debian has libunwind's headers only for the host. We use what all architectures share.
HOST_UNWIND = -DUNW_REMOTE_ONLY -idirafter /usr/include/$(shell $(CC) -print-multiarch)

# The command is not linked, since that would need aarch64 builds of all its libraries.
cross-files: $(RECORDER) $(SHARED_LIBRARY) $(STATIC_LIBRARY) $(TOOL_OBJECTS)

test-programs: $(UNIT_TESTS)

run/%: $(BUILD)/tests/% | all
	@BUILD=$(BUILD) $<

## make bench      measure against the targets; ONLY=name chooses benchmarks
bench:
	$(call need,bench)
	@$(MAKE) $(in_parallel) all
	@$(PYTHON) -m bench --build $(BUILD) $(if $(ROUNDS),--rounds $(ROUNDS)) $(ONLY)

## make fuzz       run each libFuzzer target for FUZZ_SECONDS (30); ONLY=name chooses some
FUZZ_SECONDS ?= 30
CHOSEN_FUZZERS = $(basename $(notdir $(wildcard $(TOPICS:%=tests/fuzz/fuzz_%.c))))

# libFuzzer steers by counters on the code's branches. They cost so little that the tests can run on
# the same objects. It does better if it also sees comparisons, which is slow.
COVERAGE_branches := -fsanitize-coverage=inline-8bit-counters,pc-table
COVERAGE_comparisons := -fsanitize=fuzzer-no-link
SANITIZERS += $(COVERAGE_$(FUZZ))

fuzz:
	$(if $(CHOSEN_FUZZERS),,$(error No fuzz targets are named $(ONLY)))
	$(call need,fuzz)
	@$(MAKE) $(in_parallel) BUILD=$(BUILD)/fuzz CC=clang SANITIZE=1 FUZZ=comparisons CFLAGS='-O1 -g' \
		$(CHOSEN_FUZZERS:%=fuzz/%)

## make test-fuzz  run each target briefly from a fixed seed; needs CC=clang SANITIZE=1 FUZZ=branches
test-fuzz:
	$(if $(and $(SANITIZE),$(COVERAGE_$(FUZZ))),,$(error $@ needs CC=clang SANITIZE=1 FUZZ=branches))
	$(call need,fuzz)
	@rm -rf $(BUILD)/corpus
	@$(MAKE) $(in_parallel) FUZZ_LIMIT='-seed=1 -reload=0 -runs=$$(FUZZ_RUNS)' $(CHOSEN_FUZZERS:%=fuzz/%)

FUZZ_LIMIT = -max_total_time=$(FUZZ_SECONDS)
FUZZ_RUNS = 5000
fuzz/fuzz_wire: FUZZ_RUNS = 300
fuzz/fuzz_record: FUZZ_RUNS = 100
fuzz/fuzz_record: $(BUILD)/tests/fuzz_record.db

# The sound record that fuzz_record damages.
$(BUILD)/tests/fuzz_record.db: tests/releases/0.1/run.db.gz
	@mkdir -p $(@D)
	@gzip -dc $< > $@

$(BUILD)/tests/fuzz_eh_frame: $(patsubst %,$(BUILD)/obj/libtrack/recorder/stacks/%.o,eh_frame rule)

$(BUILD)/tests/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(BUILD)/tests/everything.a
	$(call quiet,LINK) $(CC) $(SANITIZERS) -fsanitize=fuzzer $(LDFLAGS) $^ $(TOOL_LIBS) -o $@

# What a target finds stays in its corpus for the next run. Its seeds are tests/fuzz/NAME/.
fuzz/fuzz_%: $(BUILD)/tests/fuzz_%
	@mkdir -p $(BUILD)/corpus/$*
	@G_SLICE=always-malloc G_DEBUG=fatal-warnings $< $(FUZZ_LIMIT) -timeout=20 -close_fd_mask=1 \
		-print_funcs=0 -artifact_prefix=$(BUILD)/$*- $(BUILD)/corpus/$* $(wildcard tests/fuzz/$*) \
		2>$(BUILD)/$*.log || { tail -n 60 $(BUILD)/$*.log; exit 1; }
	@echo "$*: $$(tail -n 1 $(BUILD)/$*.log)"

## make lint       check format and style; FILES="a.c folder" chooses files
FILES ?= $(wildcard .ci bench collector docs examples libtrack record report scripts tests viz)
CHOSEN_FILES = $(sort $(shell find $(FILES) -type f))
C_SOURCES = $(filter %.c %.cpp,$(CHOSEN_FILES))
C_FILES = $(filter %.c %.cpp %.h %.hpp,$(CHOSEN_FILES))
PYTHON_FILES = $(filter %.py,$(CHOSEN_FILES))
TYPED_FILES = $(filter-out tests/%,$(PYTHON_FILES))
SCRIPT_FILES = $(filter %.js,$(CHOSEN_FILES))
SHELL_FILES = $(filter %.sh %.bash .ci/run,$(CHOSEN_FILES))

lint:
	@ls -d $(FILES) >/dev/null
	$(call need,lint)
	@$(MAKE) $(in_parallel) --keep-going lint-files

ifneq ($(filter lint-files,$(MAKECMDGOALS)),)
lint-files: $(if $(C_FILES),lint/format) $(if $(PYTHON_FILES),lint/flake8) \
	$(if $(SCRIPT_FILES),lint/eslint lint/tsc) \
	$(if $(TYPED_FILES),lint/mypy) $(if $(SHELL_FILES),lint/shell) \
	$(addprefix tidy/,$(filter-out %/sdl3.c,$(C_SOURCES))) # SDL3 is not in every distribution
endif

lint/format:
	@clang-format --dry-run --Werror $(C_FILES)

lint/flake8:
	@$(PYTHON) -m flake8 $(PYTHON_FILES)

lint/mypy:
	@$(PYTHON) -m mypy --strict --no-error-summary --cache-dir $(BUILD)/mypy $(TYPED_FILES)

# Debian's ESLint finds its modules by itself only under Debian's own Node.
lint/eslint:
	@NODE_PATH=/usr/share/nodejs eslint --format unix $(SCRIPT_FILES)

lint/tsc:
	@tsc --project viz/html/script

lint/shell:
	@shellcheck $(SHELL_FILES)

CXX_LINT_FLAGS = -std=c++17 -fsized-deallocation -Wall -Wextra -Ilibtrack/include

# Without carets, clang does not count aloud the warnings that it hid in system headers. With its
# default budget of paths for each function, the analyzer would take most of CI's time.
TIDY_FLAGS = -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=30000

# These use real libraries.
tidy/tests/programs/probes/% tidy/tests/programs/libraries/% tidy/tests/programs/hunt/% \
	tidy/bench/workloads/hooked.c: \
	TIDY_FLAGS += $(patsubst -I%,-isystem %,\
	$(shell $(PKG_CONFIG) --cflags gio-2.0 gstreamer-1.0 cairo sdl2 lua5.4 python3))

tidy/%: % | $(GENERATED)
	@clang-tidy --quiet $< -- $(TIDY_FLAGS) \
		$(if $(filter %.cpp,$<),$(CXX_LINT_FLAGS),$(call folder_flags,$<))

## make format     format C and C++ in place; takes FILES too
format:
	$(if $(C_FILES),@clang-format -i $(C_FILES))
