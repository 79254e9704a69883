#!/bin/sh
# Installs libraries that are newer than Debian's from conda-forge, for the tests of the probes.
# Usage: RECENT_LIBRARIES=$(scripts/recent-libraries.sh) make test
# Without micromamba it prints nothing, and those tests are skipped.
set -eu

prefix=$(cd "$(dirname "$0")/.." && pwd)/build/conda
command -v micromamba >/dev/null || exit 0
[ -e "$prefix/lib/libSDL3.so" ] ||
    micromamba create -qy -p "$prefix" -c conda-forge 'libglib>=2.80' sdl3 >&2
echo "$prefix"
