#!/bin/bash
# How translation's time and memory grow with ten times the kernels, statements, macros, locals,
# inner loops, or pairs of them that exchange values through shared memory.
# Usage: scaling.sh PROGRAM
set -eu

oklc=$1
source=$(mktemp)
trap 'rm -f "$source"' EXIT
opening='@kernel void k(int n, const float *x, float *y) { for (int b = 0; b < n; ++b; @outer) {'
inner='for (int i = 0; i < 64; ++i; @inner)'

kernels() { seq "$1" | sed "s/.*/${opening/ k(/ k\&(} $inner y[64 * b + i] += x[i]; }}/"; }
statements() { echo "$opening $inner {" && seq "$1" | sed 's/.*/const float v& = x[i + &]; y[64 * b + i] += v&;/' && echo '}}}'; }
macros() { seq "$1" | sed 's/.*/#define M&(a) (a + &)/' && echo "$opening $inner y[i] = M1(x[i]); }}"; }
exchanges() { echo "$opening @shared float s[64];" && seq "$1" | sed "s/.*/$inner s[i] = x[i + &]; $inner y[64 * b + i] += s[63 - i];/" && echo '}}'; }
loops() { echo "$opening" && seq "$1" | sed "s/.*/$inner y[64 * (b + n * &) + i] = x[i];/" && echo '}}'; }
locals() { echo "$opening" && seq "$1" | sed 's/.*/float v&;/' && echo "$inner {" && seq "$1" | sed 's/.*/v& = x[i + &]; y[64 * b + i] += v&;/' && echo '}}}'; }

time_once() {
    local start=${EPOCHREALTIME/[.,]/}
    "$oklc" translate "$1" "$source" >/dev/null
    echo $((${EPOCHREALTIME/[.,]/} - start))
}

for part in kernels statements macros locals loops exchanges; do
    for level in -O0 -O2; do
        printf '%-11s %s' "$part" "$level"
        for count in 100 1000 10000; do
            "$part" "$count" >"$source"
            microseconds=$(for _ in {1..9}; do time_once "$level"; done | sort -n | sed -n 5p)
            command time -f "$microseconds %M" "$oklc" translate "$level" "$source" 2>&1 >/dev/null |
                awk -v count="$count" '{ printf "  %d: %6.1f ms %3d MB", count, $1 / 1000, $2 / 1024 }'
        done
        echo
    done
done
