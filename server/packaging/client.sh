#!/usr/bin/env bash
# Builds testledger-ci's archives and wheels for Linux into dist/.
# Usage: server/packaging/client.sh [PROCESSOR...], where the default is x86_64 aarch64
set -euo pipefail

cd "$(dirname "$0")/../.."
source server/packaging/common.sh

max_bytes=10000000

(($#)) || set -- x86_64 aarch64
has_zig || fail "the client needs zig: pip install -r server/packaging/requirements.txt"
command -v readelf >/dev/null || fail "checking the client needs readelf: install binutils"

for processor in "$@"; do
    target=$processor-unknown-linux-musl
    prefix=$scratch/testledger-ci-$version-$target
    [[ -d $(rustc --print target-libdir --target "$target") ]] || rustup target add "$target"
    # A static program needs no C library, so its wheel is for both kinds of Linux.
    build server/ci testledger-ci "$prefix" --profile client --zig --target "$target" \
        --compatibility manylinux2014 musllinux_1_1 --auditwheel check

    bytes=$(wc -c <"$prefix/bin/testledger-ci")
    ((bytes <= max_bytes)) || fail "the client for $processor has $bytes bytes, and the limit is $max_bytes"
    headers=$(readelf --program-headers --dynamic "$prefix/bin/testledger-ci")
    [[ $headers != *INTERP* && $headers != *NEEDED* ]] || fail "the client for $processor is not static"
    publish "$prefix"
done
ls -l "$dist"
