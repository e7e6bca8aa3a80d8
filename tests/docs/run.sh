#!/bin/sh
# Runs the examples of Markdown files in a scratch folder, with oklc on the path. An `okl` block is
# saved under the name on its first line. In a `console` block, each command must print the lines
# that follow it. Pictures that the commands draw must equal those in docs/.
set -eu

checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export OKLC_CACHE_DIR="$work/cache"
ln -s "$checkout/samples" "$work/samples"
cd "$work"

for page in "$@"; do
    awk '/^```/ { kind = substr($0, 4); file = ""; next }
         kind == "okl" && !file { file = $2 }
         kind == "okl" { print > file }
         kind == "console" { print > "expected" }' "$checkout/$page"
    sed -n 's/^\$ //p' expected | while IFS= read -r command; do
        echo "\$ $command"
        sh -c "$command" 2>errors </dev/null || cat errors
    done >found
    diff -u expected found
done
for picture in *.svg; do
    cmp "$picture" "$checkout/docs/$picture"
done
echo "The examples work: $*"
