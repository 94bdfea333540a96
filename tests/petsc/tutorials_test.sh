#!/usr/bin/env bash
# Runs PETSc's own tutorials with and without the plug-in, and compares the solutions.
#   tutorials_test.sh FOLDER_OF_PROGRAMS PLUG_IN [LAUNCHER...]
set -euo pipefail
programs=$1
plug_in=$2
launcher=("${@:3}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# compare PROGRAM ksp|snes OPTIONS...
compare() {
  local run=("${launcher[@]}" "$programs/$1" "${@:3}" -ksp_rtol 1e-10 -ksp_error_if_not_converged -ksp_view)
  local keep=-$2_view_solution choice
  "${run[@]}" "$keep" :petscs.m:ascii_matlab >log
  for choice in -ksp_type -pc_type; do
    "${run[@]}" "$keep" :ours.m:ascii_matlab -dll_append "$plug_in" "$choice" resolvent >log
    [[ $(grep 'solvers built:' log | tail -1) == *": 1" ]] || { cat log && false; }
    paste <(grep '^-\?[0-9]' petscs.m) <(grep '^-\?[0-9]' ours.m) | awk -v name="$1 $choice resolvent" '
      NF != 2 { uneven = 1 }
      { error += ($1 - $2) ^ 2; size += $1 ^ 2 }
      END {
        printf "%s: %d unknowns, which differ by %.1e\n", name, NR, sqrt(error / size)
        exit uneven || !(error < 1e-14 * size)
      }'
  done
}

compare ex2 ksp -m 70 -n 70 -random_exact_sol
compare ex45 ksp -da_refine 2
compare ex19 snes -da_refine 3 -lidvelocity 10 -grashof 100 -snes_rtol 1e-11
