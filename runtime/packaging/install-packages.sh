#!/bin/sh
# Installs the Debian or Ubuntu packages that a job needs and the machine lacks.
# Usage: install-packages.sh build | fetch | develop
set -eu

case $1 in
build) wanted='make gcc g++ libc6-dev binutils re2c bison pkg-config check libyaml-dev libxxhash-dev' ;;
fetch) wanted='python3-pip ca-certificates' ;;
develop) wanted='clang clang-format clang-tidy libclang-rt-dev shellcheck mandoc cmake git dpkg-dev openmpi-bin libopenmpi-dev' ;;
*) echo "usage: $0 build | fetch | develop" >&2 && exit 2 ;;
esac

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Make sure that the equivalents of these are installed: $wanted" >&2
    exit 0
fi

set --
for package in $wanted; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
        set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

echo "Installing $*"
as_root apt-get update -q
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends "$@"
