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

# The pages are named from the sources, since uninstalling must work without a build.
put_manual() {
    pages=${STAGE:-}/man
    if [ "$action" = install ]; then
        mkdir "$pages"
        "$BUILD/bin/track" manual "$pages" ||
            echo "track cannot run on this machine, so its man pages are left out." >&2
        awk -f scripts/package/manual.awk libtrack/include/track.h scripts/package/libtrack.3.in \
            >"$pages/libtrack.3.in"
    fi
    for page in track $(sed -n 's/^ *X(\([a-z]*\)).*/track-\1/p' report/commands/list.h); do
        if [ "$action" = uninstall ] || [ -f "$pages/$page.1" ]; then
            put 644 "$pages/$page.1" "share/man/man1/$page.1"
        fi
    done
    put_template "$pages/libtrack.3.in" share/man/man3/libtrack.3
    sed -n 's/^ *\(track_[a-z_]*[a-z]\);$/\1/p' libtrack/libtrack.map | while read -r name; do
        put_link libtrack.3 "share/man/man3/$name.3"
    done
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
put_manual
put 644 scripts/package/completion.bash share/bash-completion/completions/track

if [ "$action" = uninstall ]; then
    rmdir "$root/lib/track" "$root/lib/cmake/track" 2>/dev/null || true
fi
if [ -z "$DESTDIR" ] && is_system_prefix && [ "$(id -u)" = 0 ]; then
    PATH=$PATH:/sbin ldconfig
fi
