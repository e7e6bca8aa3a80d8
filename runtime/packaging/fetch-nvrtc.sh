#!/bin/sh
# Lays NVIDIA's wheels of NVRTC and the CUDA headers out as FOLDER/include and FOLDER/lib.
# Usage: fetch-nvrtc.sh FOLDER
set -eu

# Code from NVRTC 12 runs on the drivers of both CUDA 12 and 13.
wheels=${NVRTC_WHEELS:-nvidia-cuda-nvrtc-cu12==12.9.86 nvidia-cuda-runtime-cu12==12.9.79}
folder=$1

python3 -m pip --version >/dev/null 2>&1 || sh "$(dirname "$0")/install-packages.sh" fetch

echo "There is no CUDA toolkit, so fetching NVRTC into $folder"
mkdir -p "$folder"
work=$(mktemp -d "$folder/fetching.XXXXXX")
trap 'rm -rf "$work"' EXIT
# shellcheck disable=SC2086 # a list of words
python3 -m pip install --quiet --no-deps --only-binary :all: --target "$work" $wheels

# The build takes the headers to mean that all is there, so they arrive last and at once.
mkdir -p "$folder/lib" "$work/include"
mv "$work"/nvidia/*/lib/libnvrtc.so.* "$work"/nvidia/*/lib/libnvrtc-builtins.so.* "$folder/lib"
cp -R "$work"/nvidia/*/include/. "$work/include"
mv -T "$work/include" "$folder/include"
