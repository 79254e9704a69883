# Installs under $(DESTDIR)$(PREFIX), and makes packages. scripts/install.sh has the list of files.

.PHONY: install uninstall dist deb staged-libraries

# A shell does not always expand the ~ of PREFIX=~/x, and the installed files need a whole path.
FULL_PREFIX = $(shell realpath -ms -- \
	$(call quote,$(if $(filter ~/%,$(firstword $(PREFIX))),$(subst ~/,$(HOME)/,$(PREFIX)),$(PREFIX)/)))
INSTALLER = PREFIX=$(call quote,$(FULL_PREFIX)) DESTDIR=$(call quote,$(DESTDIR)) BUILD=$(BUILD) \
	VERSION=$(VERSION) SOVERSION=$(SOVERSION) scripts/install.sh

## make install    install under PREFIX (/usr/local), inside DESTDIR if that is set
install: all
	@stage=$$(mktemp -d /tmp/track-install.XXXXXX) && trap 'rm -rf "$$stage"' EXIT && \
		$(MAKE) STAGE="$$stage" staged-libraries && STAGE="$$stage" $(INSTALLER) install

## make uninstall  remove what was installed there
uninstall:
	@$(INSTALLER) uninstall

## make dist       pack the sources into build/libtrack-VERSION.tar.gz
dist:
	@scripts/dist.sh $(BUILD)/libtrack-$(VERSION).tar.gz

## make deb        make a Debian package in build/
deb: all
	@$(PACKAGES) check deb
	@work=$$(mktemp -d /tmp/track-deb.XXXXXX) && trap 'rm -rf "$$work"' EXIT && \
		$(MAKE) install PREFIX=/usr DESTDIR="$$work/debian/libtrack" && \
		scripts/deb.sh "$$work" $(VERSION) $(SOVERSION) $(BUILD)

# The library knows where the track command is, so it is linked again for its new home. That
# happens outside the build folder, which `sudo make install` must not leave root's files in.
ifdef STAGE
STAGED_OBJECTS := $(filter-out %/locate.o,$(LIBRARY_OBJECTS)) $(STAGE)/locate.o

staged-libraries: $(STAGE)/$(notdir $(SHARED_LIBRARY)) $(STAGE)/libtrack.a

$(STAGE)/locate.o: COMMAND_PATH = $(FULL_PREFIX)/bin/track
$(STAGE)/locate.o: libtrack/api/locate.c
	$(compile_inside)

$(STAGE)/$(notdir $(SHARED_LIBRARY)): $(STAGED_OBJECTS)
	$(link_library)

$(STAGE)/libtrack.a: $(STAGED_OBJECTS)
	$(archive_library)
endif
