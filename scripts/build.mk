# Compiles the library, the recorder, the track command and the unit tests.

find = $(sort $(shell find $(1) -name '$(2)' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/$(2)/%.o,$(call find,$(1),*.c))
quiet = $(if $(V),,@printf '  %-4s %s\n' $(1) $@;)
quote = '$(subst ','\'',$(1))'
c_string = $(call quote,"$(subst ",\",$(subst \,\\,$(1)))")

PACKAGES = $(foreach name,CC CPPFLAGS OBJCOPY PKG_CONFIG PYTHON,$(name)=$(call quote,$($(name)))) \
	scripts/packages.sh

# Where a program that is linked with libtrack.a finds the track command.
COMMAND_PATH = $(abspath $(TRACK))

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef \
	-Wwrite-strings -Wpointer-arith -Wfloat-conversion -Werror=int-conversion -Werror=switch \
	$(if $(WERROR),-Werror)
COMMON_FLAGS := -std=gnu11 -D_GNU_SOURCE -DTRACK_VERSION_TEXT='"$(VERSION)"' $(WARNINGS)
SANITIZERS := $(if $(SANITIZE),-fsanitize=address$(shell echo ,)undefined \
	-fno-sanitize-recover=all -fno-omit-frame-pointer -DTRACK_SANITIZED)

TOOL_PACKAGES := glib-2.0 ncursesw libcjson uchardet sqlite3 libdw libelf libisal libzstd
TOOL_CFLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(TOOL_PACKAGES) 2>/dev/null))
# Only the remote half of libunwind is named. The other, which it loads, has its own backtrace and
# _Unwind_* functions, and must come after libc and libgcc.
UNWIND_LIBS := -Wl,--push-state,--no-as-needed -lgcc_s -Wl,--pop-state -lunwind-generic
TOOL_LIBS = $(shell $(PKG_CONFIG) --libs $(TOOL_PACKAGES)) $(UNWIND_LIBS) -liberty -lZydis -lm \
	-pthread

# Each folder sees only the headers that it may depend on.
FLAGS_libtrack = -Ilibtrack/include -iquote libtrack \
	-DTRACK_COMMAND_PATH=$(call c_string,$(COMMAND_PATH))
FLAGS_record = -Irecord/include -iquote record -iquote $(BUILD)/gen/record $(TOOL_CFLAGS)
FLAGS_collector = -Icollector/include -iquote collector -iquote $(BUILD)/gen/collector \
	-Irecord/include -iquote record -I$(BUILD)/gen/wire-only $(TOOL_CFLAGS)
# A damaged record can hold any number, so in the code that reads records, signed sums wrap.
FLAGS_viz = -Iviz/include -iquote viz -iquote $(BUILD)/gen/viz -fwrapv $(TOOL_CFLAGS)
FLAGS_report = -Irecord/include -Icollector/include -Iviz/include -iquote report \
	-iquote $(BUILD)/gen/report -fwrapv $(TOOL_CFLAGS)
FLAGS_tests = $(FLAGS_libtrack) $(FLAGS_record) $(FLAGS_collector) $(FLAGS_viz) $(FLAGS_report) \
	-iquote $(BUILD)/gen/tests/unit
FLAGS_examples = -Ilibtrack/include
FLAGS_bench = -Ilibtrack/include
folder_flags = $(COMMON_FLAGS) $(FLAGS_$(firstword $(subst /, ,$(1))))

# Code inside the traced program. Its stack walks and tail calls rely on these, whatever CFLAGS says.
INSIDE_FLAGS := -O2 -fPIC -fvisibility=hidden -fasynchronous-unwind-tables -fno-lto \
	-fno-function-sections
RECORDER_FLAGS := -fno-plt -fexceptions -fno-builtin-malloc -fno-builtin-calloc -U_FORTIFY_SOURCE \
	$(if $(SANITIZE),-fsanitize=undefined -fsanitize-undefined-trap-on-error)

EMBEDDED := $(patsubst %,$(BUILD)/gen/%.h,$(filter-out record/schema/%,$(foreach kind,sql css js json,\
	$(call find,record collector report viz tests/unit,*.$(kind)))))
FORMATS := $(BUILD)/gen/record/store/formats.h
CATALOG := $(BUILD)/gen/tests/unit/catalog.h
GENERATED := $(EMBEDDED) $(FORMATS) $(CATALOG) \
	$(BUILD)/gen/wire-only/wire $(BUILD)/gen/has-packages

LIBRARY_FOLDERS := libtrack/api libtrack/table
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_FOLDERS),inside)
RECORDER_OBJECTS := $(call objects,libtrack/recorder libtrack/wire,inside)
TOOL_OBJECTS := $(call objects,record collector report viz libtrack/wire,obj)
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_*.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/obj/%.o,\
	$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))

TRACK := $(BUILD)/bin/track
RECORDER := $(BUILD)/lib/track/libtrack-recorder.so
SHARED_LIBRARY := $(BUILD)/lib/libtrack.so.$(VERSION)
STATIC_LIBRARY := $(BUILD)/lib/libtrack.a

.PHONY: all clean

## make            build the track command and the libraries
all: $(TRACK) $(RECORDER) $(SHARED_LIBRARY) $(STATIC_LIBRARY)

## make clean      remove what was built
clean:
	rm -rf $(BUILD)

$(BUILD)/gen/has-packages: scripts/packages.sh
	@$(PACKAGES) check build
	@mkdir -p $(@D) && touch $@

$(BUILD)/gen/%.h: % scripts/embed.awk
	@mkdir -p $(@D)
	$(call quiet,GEN) LC_ALL=C awk -f scripts/embed.awk $< > $@

SQL_TO_C := scripts/sql.awk record/include/stored.h

$(BUILD)/gen/%.sql.h: %.sql $(SQL_TO_C)
	@mkdir -p $(@D)
	$(call quiet,GEN) LC_ALL=C awk -f $(SQL_TO_C) $< > $@

# Every statement of the product, for tests/unit/test_statements.c. The folders tell of removals.
STATEMENT_FILES := $(filter-out record/schema/%,$(call find,record collector report,*.sql))
$(CATALOG): $(STATEMENT_FILES) $(sort $(dir $(STATEMENT_FILES))) $(SQL_TO_C)
	@mkdir -p $(@D)
	$(call quiet,GEN) LC_ALL=C awk -v catalog=1 -f $(SQL_TO_C) $(STATEMENT_FILES) > $@

# The files N_*.sql together turn a record of format N-1 into one of format N.
$(FORMATS): $(sort $(wildcard record/schema/*.sql)) $(SQL_TO_C)
	@mkdir -p $(@D)
	$(call quiet,GEN) for n in $$(ls record/schema | cut -d_ -f1 | sort -nu); do \
		echo "-- name: format_$$n"; cat record/schema/$${n}_*.sql; \
	done | LC_ALL=C awk -f $(SQL_TO_C) - > $@

$(BUILD)/gen/wire-only/wire:
	@mkdir -p $(@D)
	@ln -sfnr libtrack/wire $@

$(BUILD)/obj/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(call quiet,CC) $(CC) $(call folder_flags,$<) $(CPPFLAGS) $(CFLAGS) $(SANITIZERS) \
		-MMD -MP -c $< -o $@

# The Makefile has the version, which some objects contain.
$(TOOL_OBJECTS) $(RECORDER_OBJECTS): Makefile

$(RECORDER_OBJECTS): INSIDE_FLAGS += $(RECORDER_FLAGS)

# These run between a hooked function and its caller, with the vector registers not saved.
$(patsubst %,$(BUILD)/inside/libtrack/recorder/probes/%.o,calls classes values counters \
	stack_words updates entry_x86_64): INSIDE_FLAGS += -mgeneral-regs-only -fno-builtin

# The collector knows libtrack's own frames by this section, even in a program linked with libtrack.a.
OWN_SECTION := $(foreach part,.text .text.unlikely .text.hot .text.startup,\
	--rename-section $(part)=libtrack_text)

define compile_inside
	@mkdir -p $(@D)
	$(call quiet,CC) $(CC) $(call folder_flags,$<) $(CPPFLAGS) $(CFLAGS) $(INSIDE_FLAGS) \
		-MMD -MP -c $< -o $@
	@$(OBJCOPY) $(OWN_SECTION) $@
endef

$(BUILD)/inside/%.o: %.c | $(BUILD)/gen/has-packages
	$(compile_inside)

$(TRACK): $(TOOL_OBJECTS)
	@mkdir -p $(@D)
	$(call quiet,LINK) $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) $^ $(TOOL_LIBS) \
		-Wl,--export-dynamic-symbol=track_command_is_gate -o $@

# A private libgcc: the shared one takes a lock that a program with JIT frames may already hold.
$(RECORDER): $(RECORDER_OBJECTS)
	@mkdir -p $(@D)
	$(call quiet,LINK) $(CC) -shared $(LDFLAGS) $^ -static-libgcc \
		-Wl,--exclude-libs,ALL,-z,now,-z,nodelete,-z,defs,-z,initfirst,-Bsymbolic-functions -o $@

define link_library
	@mkdir -p $(@D)
	$(call quiet,LINK) $(CC) -shared $(LDFLAGS) $(filter %.o,$^) -pthread \
		-Wl,-soname,libtrack.so.$(SOVERSION),--version-script,libtrack/libtrack.map,-z,now,-z,defs -o $@
endef

$(SHARED_LIBRARY): $(LIBRARY_OBJECTS) libtrack/libtrack.map
	$(link_library)
	@ln -sf $(@F) $(@D)/libtrack.so.$(SOVERSION)
	@ln -sf $(@F) $(@D)/libtrack.so

define archive_library
	@mkdir -p $(@D)
	$(call quiet,AR) rm -f $@ && $(AR) rcs $@ $^
endef

$(STATIC_LIBRARY): $(LIBRARY_OBJECTS)
	$(archive_library)

$(BUILD)/tests/everything.a: $(filter-out %/report/main.o,$(TOOL_OBJECTS)) \
		$(call objects,$(LIBRARY_FOLDERS),obj)
	@mkdir -p $(@D)
	$(call quiet,AR) rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/tests/test_%: $(BUILD)/obj/tests/unit/test_%.o $(UNIT_SUPPORT) $(BUILD)/tests/everything.a
	$(call quiet,LINK) $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) $^ $(TOOL_LIBS) \
		$(shell $(PKG_CONFIG) --libs check) -o $@

-include $(call find,$(BUILD)/obj $(BUILD)/inside,*.d)
