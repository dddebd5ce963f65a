# `make help` lists the targets. CC, CPPFLAGS, CFLAGS, LDFLAGS and LDLIBS are the user's: what the
# build needs is kept apart from them.

VERSION := $(shell sed -n 's/^.define RESMATCH_VERSION "\(.*\)"/\1/p' libcore/cli/version.h)
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

# Each shared library adds some 5% to a one-shot command. So zlib and libarchive are opened only when
# needed, and the STATIC libraries are linked from their archives, where the system has those.
LINKED := jansson yaml-0.1 lmdb smartcols libmd
HEADERS_ONLY := libxxhash libarchive zlib
STATIC ?= jansson yaml lmdb md

# Each asks pkg-config once, on first use: `make deps test` installs the libraries before that.
LIBRARY_CFLAGS = $(eval LIBRARY_CFLAGS := \
	$$(shell $(PKG_CONFIG) --cflags $(LINKED) $(HEADERS_ONLY)))$(LIBRARY_CFLAGS)
LIBRARY_LIBS = $(eval LIBRARY_LIBS := $$(shell $(PKG_CONFIG) --libs $(LINKED)))$(LIBRARY_LIBS)

# Fortification needs the optimiser, hides faults from the sanitizers, and may be set already.
OPTIMISED := $(filter-out -O0,$(lastword $(filter -O%,$(CFLAGS))))
UNFORTIFIED := $(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS))$(findstring -fsanitize,$(CFLAGS))
FORTIFY := $(if $(UNFORTIFIED),,$(if $(OPTIMISED),-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2))

RM_CPPFLAGS = -Ilibcore -D_GNU_SOURCE $(FORTIFY) $(LIBRARY_CFLAGS)
RM_CFLAGS := -std=c11 -Wall -Wextra -Wformat-security -pthread -fPIE -fstack-protector-strong \
	-fstack-clash-protection
RM_LDFLAGS := -pthread -pie -Wl,-z,relro,-z,now,-z,noexecstack -Wl,--as-needed
ARCHIVES = $(wildcard $(foreach name,$(STATIC),$(shell $(CC) -print-file-name=lib$(name).a)))
RM_LIBS = $(ARCHIVES) $(LIBRARY_LIBS) -lm -ldl
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

NAMES := $(patsubst cmd/%.c,%,$(wildcard cmd/*.c))
LIBCORE := $(sort $(shell find libcore -name '*.[ch]'))
CORE := $(patsubst %.c,$(BUILD)/obj/%.o,$(filter %.c,$(LIBCORE)))
COMMANDS := $(NAMES:%=$(BUILD)/bin/%)
PLUGIN := $(BUILD)/bin/kubectl-resmatch $(BUILD)/bin/kubectl_complete-resmatch
UNITS := $(patsubst t/unit/%.c,$(BUILD)/unit/%,$(wildcard t/unit/*.c))
SUITES := $(filter-out t/e2e/%,$(wildcard t/*/*.bats))
PAGES := $(patsubst share/man/%.scd,$(BUILD)/man/%,$(wildcard share/man/*.scd))
SOURCES := $(wildcard cmd/*.c t/*/*.c) $(filter %.c,$(LIBCORE))
HEADERS := $(wildcard t/*/*.h) $(filter %.h,$(LIBCORE))
SCRIPTS = $(shell grep -rlE '^.!.*\b(ba)?sh$$' .ci cmd completions share t) \
	$(wildcard t/*/*.bats t/*/*.bash completions/bash/*)

export RM_BIN := $(abspath $(BUILD)/bin)

# With `deps` among the goals, nothing is built before it has run, even under -j.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

all: $(BUILD)/libcore.a $(COMMANDS) $(PLUGIN) ## build the commands into build/bin

$(BUILD)/obj/%.o: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) $(RM_CPPFLAGS) $(CPPFLAGS) $(RM_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/libcore.a: $(CORE)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(BUILD)/libcore.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(RM_LDFLAGS) $(LDFLAGS) -o $@ $^ $(RM_LIBS) $(LDLIBS)

$(BUILD)/bin/kubectl-%: cmd/kubectl-%
	install -D $< $@

$(BUILD)/bin/kubectl_%: completions/kubectl/kubectl_%
	install -D $< $@

# For the tests that replace a library's version.
$(BUILD)/shared/%: $(BUILD)/obj/cmd/%.o $(BUILD)/libcore.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(RM_LDFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS) -lm -ldl $(LDLIBS)

$(BUILD)/unit/%: $(BUILD)/obj/t/unit/%.o $(BUILD)/libcore.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(RM_LDFLAGS) $(LDFLAGS) -o $@ $^ $(RM_LIBS) \
		$$($(PKG_CONFIG) --libs cmocka) $(LDLIBS)

$(BUILD)/bench/%: $(BUILD)/obj/t/bench/%.o
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(RM_LDFLAGS) $(LDFLAGS) -o $@ $^ $(RM_LIBS) $(LDLIBS)

$(BUILD)/man/%: share/man/%.scd | $(AFTER_DEPS)
	@mkdir -p $(@D)
	scdoc <$< >$@

man: $(PAGES) ## build the manual pages into build/man

deps: ## install what building, testing and linting need
	@share/packaging/install-deps

demo: all ## run the main job on the examples
	@PATH="$$RM_BIN:$$PATH" share/examples/demo

test: all $(UNITS) $(addprefix $(BUILD)/shared/rm-,dispatch list load state) ## run the unit tests and the tests of the commands
	@t/run $(UNITS) $(SUITES)

sanitize: | $(AFTER_DEPS) ## run them under ASan and UBSan
	$(MAKE) BUILD=$(BUILD)/san CC=clang CFLAGS='$(SANITIZE)' test

lint: lint-layers lint-format lint-shell lint-python lint-warnings lint-tidy ## run the linters

lint-layers: | $(AFTER_DEPS)
	@python3 t/lint/layers.py .

lint-format: | $(AFTER_DEPS)
	@clang-format --dry-run --Werror $(SOURCES) $(HEADERS)

lint-shell: | $(AFTER_DEPS)
	@shellcheck -x -P SCRIPTDIR $(sort $(SCRIPTS))

lint-python: | $(AFTER_DEPS)
	@flake8 --max-line-length 100 t share

# gcc finds some faults only while it optimises, so it compiles in earnest.
lint-warnings: $(SOURCES:%.c=$(BUILD)/lint/%.clang) | $(AFTER_DEPS)
	@$(MAKE) -s BUILD=$(BUILD)/lint CC=gcc CFLAGS='-O2 -g -Werror' \
		$(SOURCES:%.c=$(BUILD)/lint/obj/%.o)

lint-tidy: $(SOURCES:%.c=$(BUILD)/lint/%.tidy)

# An empty file marks each source that has passed, so only what has changed is linted again.
$(BUILD)/lint/%.clang: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@clang $(RM_CPPFLAGS) $(RM_CFLAGS) -O2 -Werror -fsyntax-only -MMD -MP -MT $@ -MF $@.d $<
	@touch $@

$(BUILD)/lint/%.tidy: %.c $(BUILD)/lint/%.clang .clang-tidy
	@clang-tidy --quiet $< -- -Ilibcore -D_GNU_SOURCE $(LIBRARY_CFLAGS) -std=c11 \
		-fno-caret-diagnostics
	@touch $@

CONFORMANCE ?= ../shared
conform: all ## replay the answers recorded from Kubernetes, Fluxion and Slurm, in CONFORMANCE
	python3 $(CONFORMANCE)/tools/conform.py \
		$(CONFORMANCE)/conformance/kube/*/ $(CONFORMANCE)/conformance/flux/*/ \
		$(CONFORMANCE)/conformance/slurm/*/ $(CONFORMANCE)/conformance/apply/*/
	t/conform/slim.py $(CONFORMANCE)/conformance/kube/*/ $(CONFORMANCE)/conformance/apply/*/

e2e: all ## test against a real Kubernetes API server, from KUBE_BIN or PATH
	t/e2e/run

bench: all $(BUILD)/bench/events ## measure speed and memory
	t/bench/run

stress: all ## run the long form of the fault tests
	t/stress/run

fuzz: | $(AFTER_DEPS) ## fuzz the parsers
	t/fuzz/run

include share/packaging/install.mk

clean: ## remove all that was built
	rm -rf $(BUILD)

help: ## list the targets
	@sed -n 's/^\([a-z0-9]*\):.*## /\1\t/p' Makefile share/packaging/install.mk | expand -t 12

.SECONDARY:
.DELETE_ON_ERROR:
.PHONY: all man deps demo test sanitize lint lint-format lint-shell lint-python lint-warnings \
	lint-tidy lint-layers conform e2e bench stress fuzz clean help
-include $(wildcard $(SOURCES:%.c=$(BUILD)/obj/%.d) $(SOURCES:%.c=$(BUILD)/lint/%.clang.d))
