#!/usr/bin/env bash
# A dense solve under any limit on the address space gives the answer or "out of memory", and never hangs.
#   address_space_test.sh PROGRAM
set -euo pipefail
program=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# It is large enough for OpenBLAS to use its threads.
awk -v n=200 'BEGIN {
  print "%%MatrixMarket matrix array real general"; print n, n
  for (k = 0; k < n * n; ++k) print k % (n + 1) ? k % 7 : 10 * n
}' >"$scratch/a.mtx"

# sweep VARIABLE=VALUE... raises the limit until the solve succeeds. The first limit must be too low.
sweep() {
  local kilobytes output
  for ((kilobytes = 150000; kilobytes < 2000000; kilobytes += 25000)); do
    if output=$(ulimit -v "$kilobytes" && env "$@" timeout 120 "$program" solve "$scratch/a.mtx" --device cpu 2>&1); then
      ((kilobytes > 150000)) && [[ $output == *converged* ]] && return
      break
    fi
    [[ $output == *"out of memory"* ]] || break
  done
  echo "With $* and ulimit -v $kilobytes: $output" >&2
  return 1
}

sweep OMP_NUM_THREADS=1
sweep OMP_NUM_THREADS=2
sweep OMP_NUM_THREADS=3 OPENBLAS_NUM_THREADS=1 # The threads then start after OpenBLAS is loaded.
