#!/bin/sh
# install.sh URL [FOLDER]: fetches this machine's testledger-ci from the server at URL, into FOLDER or the current one.
# It needs curl or wget, and sha256sum or shasum. Unless it exits with 0, it leaves no download behind.
set -eu

fail() {
    printf 'testledger-ci is not installed: %s\n' "$1" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null 2>&1
}

# fetch ADDRESS FILE. A server that is away or stalls must not hold up the job for long.
fetch() {
    if has curl; then
        status=$(curl --silent --show-error --location --globoff --connect-timeout 10 --speed-time 15 --retry 1 \
            --retry-max-time 30 ${TESTLEDGER_CA_FILE:+--cacert "$TESTLEDGER_CA_FILE"} \
            --write-out '%{http_code}' --output "$2" "$1") || fail "cannot fetch $1"
        # The server's own refusal is one sentence, which says what to do.
        [ "$status" = 200 ] || fail "$1 answered $status: $(head -n 1 "$2" | cut -c 1-500 | tr -d '[:cntrl:]')"
    elif has wget; then
        wget -q -T 15 -t 2 ${TESTLEDGER_CA_FILE:+"--ca-certificate=$TESTLEDGER_CA_FILE"} -O "$2" "$1" ||
            fail "cannot fetch $1"
    else
        fail "this machine has neither curl nor wget"
    fi
}

sha256() {
    if has sha256sum; then
        sha256sum
    elif has shasum; then
        shasum -a 256
    else
        fail "this machine has neither sha256sum nor shasum"
    fi
}

main() {
    url=${1:-}
    case $url in
        http://?* | https://?*) ;;
        *) fail "\"$url\" is not a server's address: run install.sh https://tests.example.org [FOLDER]" ;;
    esac
    folder=${2:-.}
    name=testledger-ci-$(uname -s)-$(uname -m)
    address=${url%/}/client/$name

    # Beside its final place, so that the client appears there whole or not at all.
    mkdir -p -- "$folder" || fail "cannot make the folder $folder"
    scratch=$(mktemp -d -- "$folder/.testledger-ci.XXXXXX") || fail "cannot write to $folder"
    trap 'rm -rf -- "$scratch"' EXIT
    trap 'exit 1' HUP INT TERM

    fetch "$address.sha256" "$scratch/checksum"
    read -r expected named <"$scratch/checksum" || true
    [ "$named" = "$name" ] || fail "$address.sha256 is no checksum; does a proxy ask for a sign-in there?"
    fetch "$address" "$scratch/client"
    actual=$(sha256 <"$scratch/client")
    [ "${actual%% *}" = "$expected" ] || fail "$address does not match its checksum"

    chmod -- 755 "$scratch/client"
    [ ! -d "$folder/testledger-ci" ] || fail "$folder/testledger-ci is a folder"
    mv -f -- "$scratch/client" "$folder/testledger-ci"
}

# Last, so that a script that is cut short on its way through a pipe does nothing.
main "$@"
