#!/bin/sh
# Unpacks Debian's libunwind for aarch64, which the cross tests compare stacks with.
# Usage: AARCH64_LIBUNWIND=$(scripts/aarch64-libunwind.sh) make test-cross
# apt works on lists of its own here, so the system gets no second architecture.
set -eu

prefix=$(cd "$(dirname "$0")/.." && pwd)/build/aarch64-libunwind
foreign_apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::Cache="$prefix" \
        -o Dir::State::Lists="$prefix/lists" -o Dir::State::status=/dev/null "$@" >&2
}

if [ ! -e "$prefix/usr/lib/aarch64-linux-gnu/libunwind.so" ]; then
    mkdir -p "$prefix/lists/partial"
    cd "$prefix"
    foreign_apt update
    foreign_apt download liblzma5 libunwind8 libunwind-dev
    for package in liblzma5_*.deb libunwind8_*.deb libunwind-dev_*.deb; do
        dpkg-deb --extract "$package" .
    done
fi
echo "$prefix"
