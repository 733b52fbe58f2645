# shellcheck shell=bash
# Programs from Debian sid, in private trees that leave the system's packages alone. Source it
# after scripts/setup.sh.

# sid_tree NAME: the directory of the tree called NAME.
sid_tree() { echo "$(tools_directory)/sid/$1"; }

# sid_unpack NAME PACKAGE...: makes the tree NAME of these packages and all that they depend on,
# unless it is there. Delete the tree to get newer versions.
sid_unpack() (
    set -euo pipefail
    tree=$(sid_tree "$1")
    shift
    mkdir -p "$(dirname "$tree")"
    exec 9>"$tree.lock"
    flock 9
    [ "$(cat "$tree/packages" 2>/dev/null)" != "$*" ] || return 0

    say "Unpacking $* from Debian sid in $tree"
    state=$tree.apt
    rm -rf "$tree" "$state"
    mkdir -p "$tree" "$state"/{lists,archives}/partial
    # With nothing installed, apt fetches every dependency, down to the C library.
    touch "$state/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
        "http://deb.debian.org/debian sid main" >"$state/sources.list"
    apt=(apt-get -qq -o "Dir::State=$state" -o "Dir::State::status=$state/status"
        -o "Dir::Cache=$state" -o "Dir::Etc::SourceList=$state/sources.list"
        -o Dir::Etc::SourceParts=/dev/null -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update --error-on=any >&2 || die "cannot read Debian sid's list of packages"
    "${apt[@]}" install -y --download-only --no-install-recommends "$@" >&2 ||
        die "cannot download $* from Debian sid"
    for archive in "$state"/archives/*.deb; do
        dpkg-deb --extract "$archive" "$tree" || die "cannot unpack $archive"
    done
    rm -rf "$state"
    echo "$*" >"$tree/packages"
)

# sid_run NAME PROGRAM ARGUMENT...: runs PROGRAM, a path in the tree or outside it, on the tree's
# libraries. Its children get the system's, and /proc/self/exe names the dynamic linker, so clang
# needs -no-canonical-prefixes.
sid_run() {
    local libraries
    libraries=$(sid_tree "$1")/usr/lib/x86_64-linux-gnu
    shift
    "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries:$libraries/.." "$@"
}
