#!/bin/bash
# symbols_test.sh HEADERS LIBRARY...
# The libraries export only the project's own names, and the C header, the Fortran module and the code agree. The
# first links only the runtimes that a process must share: it loads the others as core/shared_library.hpp describes.
set -euo pipefail
headers=$1
shift

exported() { nm --dynamic --defined-only --format=just-symbols "$@"; }
functions_in() { grep -ohE '\bresolvent_[a-z_]+\(' "$@" | tr -d '(' | grep -vx resolvent_text | sort -u; }
constants_in() { grep -oE 'RESOLVENT_[A-Z0-9_]+ = -?[0-9]+' "$1" | sort; }
c_names_of() { exported "$1" | grep -v '^_Z.*9resolvent' | sort; }

diff <(functions_in "$headers/resolvent.h") <(c_names_of "$1")
if (($# > 1)); then diff <(functions_in "$headers/resolvent_mpi.h") <(c_names_of "$2"); fi
diff <(functions_in "$headers/resolvent.h") <(functions_in "$headers/fortran/c_functions.inc")
diff <(constants_in "$headers/resolvent.h") <(constants_in "$headers/fortran/constants.inc")

runtimes='^(ld-linux|lib(c|m|dl|rt|pthread|stdc\+\+|c\+\+|c\+\+abi|unwind|gcc_s|g?omp|[a-z]+san|amdhip64|roctx64)\.so)'
diff /dev/null <(objdump -p "$1" | awk '$1 == "NEEDED" { print $2 }' | grep -vE "$runtimes")
