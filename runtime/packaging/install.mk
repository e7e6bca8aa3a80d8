# Installation, and the source and Debian packages.
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

# Each row of the manifest is MODE:SOURCE:FOLDER, where the folder is below PREFIX.
relative = $(shell realpath -ms --relative-to='$(1)' '$(2)')
LIB = $(call relative,$(PREFIX),$(LIBDIR))
MANIFEST = 755:$(BUILD)/oklc:bin \
    644:$(BUILD)/liboklc.a:$(LIB) \
    644:$(BUILD)/$(SHARED_LIBRARY):$(LIB) \
    template:runtime/packaging/oklc.pc.in:$(LIB)/pkgconfig \
    template:runtime/packaging/oklcConfig.cmake.in:$(LIB)/cmake/oklc \
    template:runtime/packaging/oklcConfigVersion.cmake.in:$(LIB)/cmake/oklc \
    644:runtime/packaging/completions/oklc:share/bash-completion/completions \
    $(patsubst %,644:%:include,$(wildcard runtime/include/*)) \
    $(foreach page,$(wildcard man/*.[1-9]),644:$(page):share/man/man$(subst .,,$(suffix $(page))))
row_mode = $(word 1,$(subst :, ,$(1)))
row_source = $(word 2,$(subst :, ,$(1)))
row_target = '$(DESTDIR)$(PREFIX)/$(word 3,$(subst :, ,$(1)))/$(patsubst %.in,%,$(notdir $(row_source)))'

FILL_TEMPLATE = sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIB@|$(LIB)|; s|@LIBS@|$(OKLC_LIBS)|' \
    -e 's|@LIB_TO_PREFIX@|$(call relative,$(LIBDIR),$(PREFIX))|' \
    -e 's|@VERSION@|$(VERSION)|; s|@SONAME@|$(SONAME)|'

define install_row
$(if $(filter template,$(row_mode)),\
    $(FILL_TEMPLATE) $(row_source) | install -D -m 644 /dev/stdin $(row_target),\
    install -D -m $(row_mode) $(row_source) $(row_target))

endef

install: all
	$(foreach row,$(MANIFEST),$(call install_row,$(row)))
	ln -sf $(SHARED_LIBRARY) '$(DESTDIR)$(LIBDIR)/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/liboklc.so'
ifeq ($(CUDA_ROOT),$(abspath $(BUILD)/cuda))
	@echo 'NVRTC stays in $(CUDA_LIB). Before removing that, copy it to where the loader looks.'
endif

uninstall:
	rm -f $(foreach row,$(MANIFEST),$(call row_target,$(row))) \
	    '$(DESTDIR)$(LIBDIR)/$(SONAME)' '$(DESTDIR)$(LIBDIR)/liboklc.so'
	rm -df '$(DESTDIR)$(LIBDIR)/cmake/oklc'

ARCHIVE := $(BUILD)/oklc-$(VERSION).tar.gz
dist: $(GENERATED)
	git archive -o $(ARCHIVE) --prefix=oklc-$(VERSION)/grammar/generated/ \
	    $(addprefix --add-file=,$^) --prefix=oklc-$(VERSION)/ HEAD

# dpkg-shlibdeps insists on a debian/control, though it needs nothing from one.
DEB_STAGE := $(BUILD)/deb
deb: all
	rm -rf $(DEB_STAGE)
	$(MAKE) --no-print-directory install PREFIX=/usr LIBDIR=/usr/lib DESTDIR=$(DEB_STAGE)/root
	install -D -m 644 /dev/null $(DEB_STAGE)/debian/control
	install -d -m 755 $(DEB_STAGE)/root/DEBIAN
	cd $(DEB_STAGE)/root && strip --strip-unneeded usr/bin/oklc usr/lib/$(SHARED_LIBRARY) && \
	    strip --strip-debug usr/lib/liboklc.a && gzip -9nr usr/share/man && \
	    echo 'activate-noawait ldconfig' >DEBIAN/triggers && chmod -R go=u-w .
	depends=$$(cd $(DEB_STAGE) && dpkg-shlibdeps -O root/usr/bin/oklc root/usr/lib/$(SHARED_LIBRARY)) && \
	    $(FILL_TEMPLATE) -e "s/@DEPENDS@/$${depends#*Depends=}/" \
	    -e "s/@ARCHITECTURE@/$$(dpkg --print-architecture)/" \
	    runtime/packaging/control.in >$(DEB_STAGE)/root/DEBIAN/control
	dpkg-deb --root-owner-group --build $(DEB_STAGE)/root $(BUILD)

.PHONY: install uninstall dist deb
