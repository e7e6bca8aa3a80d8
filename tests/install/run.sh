#!/bin/sh
# Installs oklc outside the checkout in each supported way, and uses it there as a stranger would.
# Usage: run.sh VERSION FOLDER, where FOLDER holds the results of `make deb dist`.
set -eu

version=$1 packages=$2 checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export OKLC_CACHE_DIR="$work/cache"
unset MAKEFLAGS MFLAGS BUILD CFLAGS DESTDIR

fail() {
    echo "install test: $*" >&2
    exit 1
}

quietly() {
    "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && fail "failed: $*"; }
}

expect_scaled() {
    printed=$("$@")
    [ "$printed" = 'x = 2.5 5 7.5' ] || fail "$* printed: $printed"
}

build() {
    quietly "$MAKE" -j "$(nproc)" CFLAGS='-O0 -Werror' "$@"
}

use_command() {
    expect_scaled "$1/bin/oklc" run scale.okl --device cpu n=3 factor=2.5 x=1,2,3 --print x
}

use_pkg_config() {
    flags=$(PKG_CONFIG_PATH="$1/lib/pkgconfig" pkg-config --define-prefix --cflags --libs oklc)
    for compiler in 'cc -std=c11' 'c++ -x c++'; do
        # shellcheck disable=SC2086 # lists of words
        quietly $compiler -Wall -Wextra -Werror main.c $flags -o program
        expect_scaled env LD_LIBRARY_PATH="$1/lib" ./program
    done
}

use_cmake() {
    quietly cmake -S . -B out -DCMAKE_PREFIX_PATH="$1" ${2:+"-DCMAKE_CUDA_COMPILER=$2"}
    quietly cmake --build out
    expect_scaled out/shared
    expect_scaled out/static
}

follow_changed_include() {
    grep -q shift out/kernels.oklc/shift.h || fail 'the header lacks the launcher'
    echo '#define OFFSET 4321' >offset.okl
    quietly cmake --build out
    grep -q 4321 out/kernels.oklc/shift.cu || fail 'a changed include was not translated again'
}

check_exports() {
    nm -D --defined-only "$1/lib/liboklc.so" >symbols
    nm -g --defined-only "$1/lib/liboklc.a" >>symbols
    ! grep -E '^[0-9a-f]+ . ' symbols | grep -v ' oklc_' || fail 'the libraries export those names'
}

enter_project() {
    cp -R "$checkout/tests/install/consumer" "$work/$1"
    cd "$work/$1"
}

echo 'From the Debian package'
dpkg-deb -x "$packages/oklc_${version}_$(dpkg --print-architecture).deb" "$work/root"
enter_project with-package
for file in man/man1/oklc.1.gz man/man3/oklc.3.gz bash-completion/completions/oklc; do
    [ -s "$work/root/usr/share/$file" ] || fail "the package lacks $file"
done
check_exports "$work/root/usr"
use_command "$work/root/usr"
use_pkg_config "$work/root/usr"
if [ -x "$CUDA_HOME/bin/nvcc" ]; then
    use_cmake "$work/root/usr" "$CUDA_HOME/bin/nvcc"
    follow_changed_include
else
    echo 'There is no nvcc, so oklc_add_kernels is not tested'
    use_cmake "$work/root/usr"
fi

echo 'From a clone, built by clang and then removed'
quietly git clone "file://$checkout" "$work/clone"
build -C "$work/clone" CC=clang install PREFIX="$work/prefix"
rm -rf "$work/clone"
enter_project with-clone
check_exports "$work/prefix"
use_command "$work/prefix"
use_pkg_config "$work/prefix"
use_cmake "$work/prefix"

echo 'From the source archive, with no re2c, Bison or CUDA'
tar -xzf "$packages/oklc-$version.tar.gz" -C "$work"
mkdir "$work/missing"
ln -s /bin/false "$work/missing/re2c"
ln -s /bin/false "$work/missing/bison"
PATH="$work/missing:$PATH"
build -C "$work/oklc-$version" CUDA_ROOT= install DESTDIR="$work/staged here"
use_command "$work/staged here/usr/local"
build -C "$work/oklc-$version" uninstall DESTDIR="$work/staged here"
left=$(find "$work/staged here" ! -type d)
[ -z "$left" ] || fail "uninstall left $left"

echo 'Every installation works'
