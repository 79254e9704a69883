#!/bin/sh
# Makes a Debian package of what `make install PREFIX=/usr DESTDIR=WORK/debian/libtrack` staged.
# Usage: deb.sh WORK VERSION SOVERSION OUTPUT_FOLDER
set -eu

work=$1 version=$2 soversion=$3 output=$4
root=$work/debian/libtrack
architecture=$(dpkg --print-architecture)
package=$output/libtrack_${version}_$architecture.deb
umask 022

# dpkg-shlibdeps expects to run in a source package.
find_dependencies() (
    cd "$work"
    printf 'Source: libtrack\n\nPackage: libtrack\nArchitecture: any\n' >debian/control
    dpkg-shlibdeps -O "$root/usr/bin/track" "$root/usr/lib/libtrack.so.$version" \
        "$root"/usr/lib/track/*.so
)

install -d "$root/DEBIAN"
install -D -m 644 LICENSE "$root/usr/share/doc/libtrack/copyright"
strip --strip-debug "$root/usr/bin/track"
find "$root/usr/share/man" -type f -exec gzip -9n {} +
find "$root/usr/share/man" -type l -printf '%l %p\n' | while read -r page link; do
    ln -s "$page.gz" "$link.gz" && rm "$link"
done

dependencies=$(find_dependencies)
cat >"$root/DEBIAN/control" <<END
Package: libtrack
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The libtrack contributors}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
Depends: ${dependencies#shlibs:Depends=}
Recommends: graphviz, librsvg2-bin
Section: devel
Priority: optional
Description: memory and leak diagnostics for native programs
 Tells which line took the reference that never came back, who holds it and
 what it costs. Has the track command, the library and its headers.
END
echo "libtrack $soversion libtrack (>= $version)" >"$root/DEBIAN/shlibs"
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
(cd "$root" && find usr -type f -exec md5sum {} + | LC_ALL=C sort -k2 >DEBIAN/md5sums)

dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null
echo "$package"
