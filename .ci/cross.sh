# shellcheck shell=bash
# A Rust from conda-forge that builds for other systems. Source it after scripts/setup.sh.

# Puts that Rust first on the PATH, and gives it a build directory of its own in `cross_target`.
use_cross_toolchain() {
    local version=1.93.1 prefix
    prefix=$(tools_directory)/rust-$version
    if [ ! -x "$prefix/bin/cargo" ]; then
        command -v micromamba >/dev/null || die "install micromamba, then run this again"
        micromamba create -q -y -p "$prefix" -c conda-forge --no-deps {rust,rust-src}=$version \
            rust-std-x86_64-{unknown-linux-gnu,pc-windows-msvc}=$version \
            rust-std-aarch64-{unknown-linux-gnu,apple-darwin,linux-android}=$version
    fi
    cross_target=$(target_directory)/cross
    export CARGO_TARGET_DIR=$cross_target PATH=$prefix/bin:$PATH
}

# cross_cargo COMMAND ARGUMENT...: optimising the dependencies would cost more than it saves.
cross_cargo() {
    nice cargo "$1" --locked --config 'profile.dev.package."*".opt-level=0' "${@:2}"
}
