# Installing and packaging. The Makefile includes this.

BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/resmatch
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
FISHDIR ?= $(DATADIR)/fish/vendor_completions.d

# These keep their places under share/, so that the links between them hold.
DOCS = $(wildcard README.md) \
	$(shell find $(wildcard share/doc share/examples share/schema share/deploy) -type f)

# $(call each_installed,ACTION) calls `ACTION source destination` for every file, so that install
# and uninstall cannot disagree. bash and fish look for a completion under its command's name.
define each_installed
	for name in $(NAMES); do \
		$(1) $(BUILD)/bin/$$name "$(DESTDIR)$(BINDIR)/$$name"; \
		$(1) completions/bash/resmatch "$(DESTDIR)$(BASHDIR)/$$name"; \
		$(1) completions/fish/resmatch.fish "$(DESTDIR)$(FISHDIR)/$$name.fish"; \
	done; \
	for script in $(PLUGIN); do $(1) $$script "$(DESTDIR)$(BINDIR)/$${script##*/}"; done; \
	$(1) completions/zsh/_resmatch "$(DESTDIR)$(ZSHDIR)/_resmatch"; \
	for page in $(notdir $(PAGES)); do \
		$(1) $(BUILD)/man/$$page "$(DESTDIR)$(MANDIR)/man$${page##*.}/$$page"; \
	done; \
	for file in $(DOCS); do \
		$(1) $$file "$(DESTDIR)$(DOCDIR)/$$file"; \
	done
endef

install: all man ## install under PREFIX (/usr/local), inside DESTDIR if that is set
	@set -e; put() { install -D -m "$$([ -x "$$1" ] && echo 755 || echo 644)" "$$1" "$$2"; }; \
	$(call each_installed,put)

uninstall: ## remove what install put there
	@set -e; remove() { rm -f "$$2"; }; $(call each_installed,remove)
	@[ ! -d "$(DESTDIR)$(DOCDIR)" ] || find "$(DESTDIR)$(DOCDIR)" -type d -empty -delete

RELEASE := resmatch-$(VERSION)
DISTRIBUTED := Makefile $(wildcard README.md) .ci .clang-format .clang-tidy cmd completions libcore \
	share t

dist: ## make the source tarball in build/
	@mkdir -p $(BUILD)
	tar --create --gzip --file $(BUILD)/$(RELEASE).tar.gz --sort=name --owner=0 --group=0 \
		--numeric-owner --transform 's,^,$(RELEASE)/,S' $(DISTRIBUTED)

deb: all man ## make a Debian package in build/
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR="$(abspath $(BUILD))/deb/debian/resmatch" PREFIX=/usr \
		ZSHDIR=/usr/share/zsh/vendor-completions
	share/packaging/build-deb $(BUILD)/deb $(VERSION)

.PHONY: install uninstall dist deb
