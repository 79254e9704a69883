#!/bin/sh
# Installs or uninstalls the project's files, for scripts/install.mk, which sets the variables.
set -eu

action=$1
root=$DESTDIR${PREFIX%/}

# put MODE SOURCE TARGET
put() {
    if [ "$action" = install ]; then install -D -m "$1" "$2" "$root/$3"; else rm -f "$root/$3"; fi
}

# put_link NAME TARGET
put_link() {
    if [ "$action" = install ]; then ln -sf "$1" "$root/$2"; else rm -f "$root/$2"; fi
}

is_system_prefix() {
    [ "$PREFIX" = /usr ] || [ "$PREFIX" = /usr/local ]
}

# put_template SOURCE TARGET
put_template() {
    if [ "$action" = install ]; then
        # Escaped first for pkg-config, then for sed.
        escaped=$(printf '%s\n' "$PREFIX" | sed -e 's/[\\ "#'\'']/\\&/g' -e 's/[\\&|]/\\&/g')
        # shellcheck disable=SC2016 # pkg-config expands it
        if is_system_prefix; then rpath=; else rpath=' -Wl,-rpath,${libdir}'; fi
        sed -e "s|@VERSION@|$VERSION|" -e "s|@SOVERSION@|$SOVERSION|" -e "s|@RPATH@|$rpath|" \
            -e "s|@PREFIX@|$escaped|" "$1" >"$STAGE/filled"
    fi
    put 644 "${STAGE:-}/filled" "$2"
}

umask 022
put 755 "$BUILD/bin/track" bin/track
put 644 "$BUILD/lib/track/libtrack-recorder.so" lib/track/libtrack-recorder.so
put 644 "${STAGE:-}/libtrack.a" lib/libtrack.a
put 644 "${STAGE:-}/libtrack.so.$VERSION" "lib/libtrack.so.$VERSION"
put_link "libtrack.so.$VERSION" "lib/libtrack.so.$SOVERSION"
put_link "libtrack.so.$VERSION" lib/libtrack.so
for header in libtrack/include/*; do
    put 644 "$header" "include/${header##*/}"
done
put_template scripts/package/track.pc.in lib/pkgconfig/track.pc
for template in scripts/package/*.cmake.in; do
    put_template "$template" "lib/cmake/track/$(basename "$template" .in)"
done

if [ "$action" = uninstall ]; then
    rmdir "$root/lib/track" "$root/lib/cmake/track" 2>/dev/null || true
fi
if [ -z "$DESTDIR" ] && is_system_prefix && [ "$(id -u)" = 0 ]; then
    PATH=$PATH:/sbin ldconfig
fi
