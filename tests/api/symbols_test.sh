#!/bin/bash
# symbols_test.sh HEADERS LIBRARY...
# The libraries export only the project's own names, and the C header, the Fortran module and the code agree. The
# first links only the runtimes that a process must share: it loads the others as core/shared_library.hpp describes.
set -euo pipefail
headers=$1
shift

exported() { nm --dynamic --defined-only --format=just-symbols "$@"; }
functions_in() { grep -oE '\bresolvent_[a-z_]+\(' "$1" | tr -d '(' | grep -vx resolvent_text | sort -u; }
constants_in() { grep -oE 'RESOLVENT_[A-Z0-9_]+ = [0-9]+' "$1" | sort; }

symbols=$(for library; do exported "$library"; done)
functions=$(functions_in "$headers/resolvent.h")
constants=$(constants_in "$headers/resolvent.h")

diff <(echo "$functions") <(grep -v '^_Z.*9resolvent' <<<"$symbols" | sort)
diff <(echo "$functions") <(functions_in "$headers/resolvent.f90")
diff <(echo "$constants") <(constants_in "$headers/resolvent.f90")

runtimes='^(ld-linux|lib(c|m|dl|rt|pthread|stdc\+\+|c\+\+|c\+\+abi|unwind|gcc_s|g?omp|[a-z]+san|amdhip64|roctx64)\.so)'
diff /dev/null <(objdump -p "$1" | awk '$1 == "NEEDED" { print $2 }' | grep -vE "$runtimes")
