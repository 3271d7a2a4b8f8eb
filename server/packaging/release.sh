#!/usr/bin/env bash
# Builds this machine's release archive and Python wheel into dist/.
# Usage: server/packaging/release.sh [CARGO_PROFILE]
set -euo pipefail

profile=${1:-release}
cd "$(dirname "$0")/../.."
dist=$PWD/dist

if ! command -v maturin >/dev/null; then
    echo "error: the wheel needs maturin: pip install maturin" >&2
    exit 2
fi

binary=$(cargo build --locked --package testledger --profile "$profile" --message-format json-render-diagnostics |
    sed -n 's/.*"executable":"\([^"]*\)".*/\1/p')
version=$("$binary" --version)
name=testledger-${version##* }-$(rustc --print host-tuple)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
root=$scratch/$name

# Laid out as a prefix, so that unpacking it into /usr/local or ~/.local installs everything.
mkdir -p "$dist" "$root"/{bin,share/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d,doc/testledger}}
cp "$binary" "$root/bin/"
"$binary" completions bash >"$root/share/bash-completion/completions/testledger"
"$binary" completions zsh >"$root/share/zsh/site-functions/_testledger"
"$binary" completions fish >"$root/share/fish/vendor_completions.d/testledger.fish"
"$binary" man --out "$root/share/man/man1"
cp -R README.md LICENSE* docs "$root/share/doc/testledger/"
tar -czf "$dist/$name.tar.gz" -C "$scratch" "$name"

(cd server && maturin build --locked --profile "$profile" --out "$dist")
ls -l "$dist"
