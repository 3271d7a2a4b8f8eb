# shellcheck shell=bash
# What client.sh and release.sh share. Source it from the repository's root.

dist=$PWD/dist
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
    echo "error: $1" >&2
    exit 2
}

has_zig() {
    { python3 -m ziglang version || zig version; } >/dev/null 2>&1
}

# Usage: build CRATE_FOLDER PROGRAM PREFIX [MATURIN_OPTION...]
# Leaves the wheel in $scratch/wheels and its program in PREFIX/bin, so that one compilation serves both packages.
build() {
    local crate=$1 program=$2 prefix=$3
    shift 3
    rm -rf "$scratch/wheels" "$scratch/unpacked"
    (cd "$crate" && maturin build --locked --out "$scratch/wheels" "$@")
    python3 -m zipfile --extract "$scratch"/wheels/*.whl "$scratch/unpacked"
    mkdir -p "$prefix/bin" "$prefix/share/doc/$program"
    install -m 755 "$scratch"/unpacked/*.data/scripts/"$program" "$prefix/bin/"
    cp LICENSE* "$prefix/share/doc/$program/"
}

# Usage: publish PREFIX
# Puts its archive and the last wheel into dist/. Unpacking the archive into /usr/local or ~/.local installs everything.
publish() {
    mkdir -p "$dist"
    tar -czf "$dist/$(basename "$1").tar.gz" -C "$(dirname "$1")" "$(basename "$1")"
    mv "$scratch"/wheels/*.whl "$dist/"
    local checksum=(sha256sum)
    command -v sha256sum >/dev/null || checksum=(shasum -a 256)
    (cd "$dist" && "${checksum[@]}" -- *.tar.gz *.whl >SHA256SUMS)
}

command -v maturin >/dev/null || fail "the wheel needs maturin: pip install -r server/packaging/requirements.txt"
# The package's id ends in #NAME@VERSION.
version=$(cargo pkgid --locked --package testledger)
version=${version##*@}
