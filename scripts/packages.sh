#!/bin/sh
# Knows the packages that the project needs, and installs the missing ones on Debian and Ubuntu.
# Usage: packages.sh check|install|list GROUP...
set -eu

CC=${CC:-cc}
PKG_CONFIG=${PKG_CONFIG:-pkg-config}
PYTHON=${PYTHON:-$(command -v /usr/bin/python3 || echo python3)}

# Group, Debian package, and a test for what it provides, which may also come from elsewhere.
table() {
    cat <<EOF
build gcc                       has_program ${CC%% *}
build libc6-dev                 has_header stdio.h
build binutils                  has_program ${OBJCOPY:-objcopy}
build make                      has_program make
build pkg-config                has_program $PKG_CONFIG
build libglib2.0-dev            has_module glib-2.0
build libsqlite3-dev            has_module sqlite3
build libcjson-dev              has_module libcjson
build libuchardet-dev           has_module uchardet
build libdw-dev                 has_module libdw
build libelf-dev                has_module libelf
build libiberty-dev             has_header libiberty/demangle.h
build libisal-dev               has_module libisal
build libzstd-dev               has_module libzstd
build libzydis-dev              has_header Zydis/Disassembler.h
build libunwind-dev             has_module libunwind-generic
build libncurses-dev            has_module ncursesw
deb   dpkg-dev                  has_program dpkg-shlibdeps
demo  graphviz                  has_program dot
demo  g++                       has_program c++
test  g++                       has_program c++
test  check                     has_module check
test  python3                   has_program $PYTHON
test  python3-pytest            has_python pytest
test  python3-pytest-xdist      has_python xdist
test  clang                     has_program clang
test  $(clang_runtime)          can_link clang -fsanitize=address
test  cmake                     has_program cmake
test  dwz                       has_program dwz
test  gdb                       has_program gdb
test  git                       has_program git
test  golang-go                 has_program go
test  gstreamer1.0-tools        has_program gst-launch-1.0
test  libcairo2-dev             has_module cairo
test  libegl-dev                has_module egl
test  libegl-mesa0              has_file libEGL_mesa.so.0
test  libgl1-mesa-dri           has_file dri/swrast_dri.so
test  libgles-dev               has_module glesv2
test  libgstreamer1.0-dev       has_module gstreamer-1.0
test  libpython3-dev            has_module python3
test  libsdl2-dev               has_module sdl2
test  libsdl2-image-dev         has_module SDL2_image
test  libsdl2-mixer-dev         has_module SDL2_mixer
test  libsdl2-ttf-dev           has_module SDL2_ttf
test  fonts-dejavu-core         has_file /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf
test  libopengl-dev             has_module opengl
test  khronos-api               has_file /usr/share/khronos-api/gl.xml
test  liblua5.1-0-dev           has_module lua5.1
test  liblua5.2-dev             has_module lua5.2
test  liblua5.3-dev             has_module lua5.3
test  liblua5.4-dev             has_module lua5.4
test  libluajit-5.1-dev         has_module luajit
test  xvfb                      has_program xvfb-run
test  xauth                     has_program xauth
test  libvulkan-dev             has_module vulkan
test  mesa-vulkan-drivers       has_file libvulkan_lvp.so
test  libgoogle-perftools-dev   has_module libtcmalloc
test  libjemalloc-dev           has_module jemalloc
test  libmimalloc-dev           can_link $CC -lmimalloc
test  librsvg2-bin              has_program rsvg-convert
test  lua5.4                    has_program lua5.4
test  sqlite3                   has_program sqlite3
test  valgrind                  has_program valgrind
test  cmark-gfm                 has_program cmark-gfm
test  groff-base                has_program groff
test  python3-yaml              has_python yaml
fuzz  clang                     has_program clang
fuzz  $(clang_runtime)          can_link clang -fsanitize=address
ui    python3                   has_program $PYTHON
ui    python3-pytest            has_python pytest
ui    chromium-headless-shell   has_browser
ui    firefox-esr               has_firefox
ui    python3-websocket         has_python websocket
ui    python3-pytest-xdist      has_python xdist
ui    tmux                      has_program tmux
lint  eslint                    has_program eslint
lint  node-typescript           has_program tsc
lint  g++                       has_program c++
lint  check                     has_module check
lint  libcairo2-dev             has_module cairo
lint  libegl-dev                has_module egl
lint  libgles-dev               has_module glesv2
lint  libgstreamer1.0-dev       has_module gstreamer-1.0
lint  libpython3-dev            has_module python3
lint  libsdl2-dev               has_module sdl2
lint  libsdl2-image-dev         has_module SDL2_image
lint  libsdl2-mixer-dev         has_module SDL2_mixer
lint  libsdl2-ttf-dev           has_module SDL2_ttf
lint  liblua5.4-dev             has_module lua5.4
lint  libvulkan-dev             has_module vulkan
lint  clang-format              has_program clang-format
lint  clang-tidy                has_program clang-tidy
lint  python3-flake8            has_python flake8
lint  python3-mypy              has_python mypy
lint  shellcheck                has_program shellcheck
bench chromium-headless-shell   has_browser
bench g++                       has_program c++
bench git                       has_program git
bench gstreamer1.0-tools        has_program gst-launch-1.0
bench heaptrack                 has_program heaptrack
bench libjemalloc-dev           has_module jemalloc
bench lua5.4                    has_program lua5.4
bench python3                   has_program $PYTHON
bench sqlite3                   has_program sqlite3
bench valgrind                  has_program valgrind
bench zstd                      has_program zstd
EOF
    if uses_apt; then
        echo "test dpkg-dev has_program dpkg-shlibdeps"
    fi
    if [ "$(uname -m)" = x86_64 ]; then
        echo "cross gcc-aarch64-linux-gnu has_program aarch64-linux-gnu-gcc"
        echo "cross libc6-dev-arm64-cross can_link aarch64-linux-gnu-gcc"
        echo "cross qemu-user has_program qemu-aarch64"
    fi
}

has_program() { command -v "$1"; }
has_module() { $PKG_CONFIG --exists "$1"; }
has_file() { [ -e "$($CC -print-file-name="$1")" ]; }
has_python() { $PYTHON -c "import importlib.util as u, sys; sys.exit(not u.find_spec('$1'))"; }

has_browser() {
    for browser in chromium-headless-shell chromium chromium-browser google-chrome; do
        if has_program $browser; then return; fi
    done
    return 1
}

has_firefox() { has_program firefox-esr || has_program firefox; }

has_header() {
    # shellcheck disable=SC2086 # these variables hold several words
    echo "#include <$1>" | $CC ${CPPFLAGS:-} -E -x c -
}

can_link() {
    program=$(mktemp)
    status=0
    echo 'int main(void) { return 0; }' | "$@" -x c - -o "$program" || status=$?
    rm -f "$program"
    return $status
}

clang_runtime() {
    version=$(clang -dumpversion 2>/dev/null) || version=
    echo "libclang-rt-${version:+${version%%.*}-}dev"
}

rows_of() {
    table | while read -r group package probe; do
        case " $* " in *" $group "*) echo "$package $probe" ;; esac
    done | sort -u
}

missing_from() {
    rows_of "$@" | while read -r package probe; do
        $probe </dev/null >/dev/null 2>&1 || printf '%s ' "$package"
    done
}

uses_apt() {
    has_program apt-get >/dev/null && has_program dpkg >/dev/null
}

fail_with_missing() {
    if uses_apt; then
        echo "Missing packages. Install them with: sudo apt-get install ${1% }"
    else
        echo "Missing packages. Install your system's equivalents of these Debian ones: ${1% }"
    fi >&2
    exit 1
}

apt_get() {
    set -- env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Releases differ in how they split packages, so a name that this one lacks may not be needed.
known_to_apt() {
    for package; do
        if apt-cache show "$package" 2>/dev/null | grep -q '^Package:'; then echo "$package"; fi
    done
}

# shellcheck disable=SC2046,SC2086 # lists of packages
install_packages() {
    echo "Installing missing packages: ${1% }"
    apt_get install -y --no-install-recommends $1 2>/dev/null && return
    echo "Updating the package lists."
    apt_get update || true
    apt_get install -y --no-install-recommends $(known_to_apt $1)
}

can_install() {
    uses_apt && { [ "$(id -u)" = 0 ] || has_program sudo >/dev/null; }
}

action=${1:-}
[ $# = 0 ] || shift
case $action in
list)
    rows_of "$@" | cut -d' ' -f1
    ;;
check | install)
    missing=$(missing_from "$@")
    if [ -n "$missing" ] && [ "$action" = install ] && can_install; then
        install_packages "$missing" || true
        missing=$(missing_from "$@")
    fi
    [ -z "$missing" ] || fail_with_missing "$missing"
    ;;
*)
    echo "Usage: $0 check|install|list GROUP...   (groups: build deb demo test ui cross fuzz lint bench)" >&2
    exit 2
    ;;
esac
