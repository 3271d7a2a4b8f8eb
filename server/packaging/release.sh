#!/usr/bin/env bash
# Builds this machine's server archive and wheel into dist/. On Linux with zig, they run on glibc 2.28 and hold the
# clients, whose own packages are built too.
# Usage: server/packaging/release.sh [CARGO_PROFILE]
set -euo pipefail

profile=${1:-release}
cd "$(dirname "$0")/../.."
source server/packaging/common.sh

target=$(rustc --print host-tuple)
prefix=$scratch/testledger-$version-$target
options=(--profile "$profile")

# maturin adds this folder's scripts to the wheel.
wheel_data=server/testledger.data
trap 'rm -rf "$scratch" "$wheel_data"' EXIT
rm -rf "$wheel_data"

if [[ $target == *-linux-gnu ]] && has_zig; then
    server/packaging/client.sh
    mkdir -p "$wheel_data/scripts" "$prefix/bin"
    for processor in x86_64 aarch64; do
        package=testledger-ci-$version-$processor-unknown-linux-musl
        tar -xzf "$dist/$package.tar.gz" -C "$scratch"
        client=$scratch/$package/bin/testledger-ci
        name=testledger-ci-Linux-$processor
        # In a virtual environment the plain name belongs to the client's own wheel.
        cp "$client" "$wheel_data/scripts/$name"
        [[ $target != "$processor"-* ]] || name=testledger-ci
        cp "$client" "$prefix/bin/$name"
    done
    # The check fails if the binary asks for a newer glibc, or for a library that such a system may lack.
    options+=(--zig --target "$target" --compatibility manylinux_2_28 --auditwheel check)
else
    echo "warning: these packages will need a system as new as this one, and hold no client; see docs/install.md" >&2
fi

build server testledger "$prefix" "${options[@]}"

if [[ -d $wheel_data ]]; then
    for client in "$wheel_data"/scripts/*; do
        cmp -s "$client" "$scratch"/unpacked/*.data/scripts/"${client##*/}" || fail "the wheel lacks ${client##*/}"
    done
fi

binary=$prefix/bin/testledger
mkdir -p "$prefix"/share/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
"$binary" completions bash >"$prefix/share/bash-completion/completions/testledger"
"$binary" completions zsh >"$prefix/share/zsh/site-functions/_testledger"
"$binary" completions fish >"$prefix/share/fish/vendor_completions.d/testledger.fish"
"$binary" man --out "$prefix/share/man/man1"
cp -R README.md docs "$prefix/share/doc/testledger/"
publish "$prefix"
ls -l "$dist"
