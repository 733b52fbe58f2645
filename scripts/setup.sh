# shellcheck shell=bash
# Set-up shared by the scripts. Source it from the repository's root.

say() { printf '%s\n' "$*" >&2; }

die() {
    say "error: $*"
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# install_packages WHAT PACKAGE...: installs those of the Debian packages that are missing. On any
# other system it says WHAT to install, and fails.
install_packages() {
    local what=$1 package missing=()
    shift
    command -v apt-get >/dev/null || die "install $what, then run this again"
    for package; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing ${missing[*]}"
    # One unreachable source fails the update, yet the others may have the packages.
    as_root apt-get update -qq || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null ||
        die "as root, run: apt-get install ${missing[*]}"
}

need_toolchain() {
    command -v cargo >/dev/null || PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
    command -v cargo >/dev/null || die "install Rust from https://rustup.rs, then run this again"
    command -v cc >/dev/null || install_packages "a C compiler, which Rust links with" gcc libc6-dev
}

# The directory that cargo builds in, wherever it is configured to be.
target_directory() {
    cargo metadata --format-version 1 --no-deps | sed 's/.*"target_directory":"\([^"]*\)".*/\1/'
}

# Where CI keeps the programs that it installs, so that a new checkout finds them.
tools_directory() { echo "${XDG_CACHE_HOME:-$HOME/.cache}/kilnblas-ci"; }

# Installs PoCL if the kilnblas command, already built, lists no device.
need_device() {
    local kilnblas
    kilnblas=$(target_directory)/debug/kilnblas
    if [ -z "$("$kilnblas" devices 2>/dev/null)" ]; then
        say "There is no OpenCL device. PoCL makes one of the processor."
        install_packages "your GPU's OpenCL driver, or PoCL with an OpenCL loader (Fedora: dnf install pocl \
ocl-icd; Arch: pacman -S pocl ocl-icd; conda: pocl)" ocl-icd-libopencl1 pocl-opencl-icd
    fi
    "$kilnblas" devices >/dev/null
}

# Sets `scratch` to a new directory that is removed when the script ends.
make_scratch() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
}

# macOS has neither realpath -m nor install -D.
absolute() { if [[ $1 == /* ]]; then echo "$1"; else echo "$PWD/$1"; fi; }

# install_library PACKAGE PREFIX LIBRARY: builds the package's shared library if LIBRARY is empty,
# and installs it. The directories for its headers and pkg-config file are made too.
install_library() {
    local name=lib${1//-/_}.so library=$3
    [ "$(uname)" != Darwin ] || name=${name%.so}.dylib
    if [ -z "$library" ]; then
        need_toolchain
        cargo build --release --package "$1"
        library=$(target_directory)/release/$name
    fi
    [ -f "$library" ] || die "there is no library at $library"
    mkdir -p "$2/include" "$2/lib/pkgconfig"
    install -m 755 "$library" "$2/lib/$name"
    say "Installed $2/lib/$name"
}
