#!/usr/bin/env bash
# tools/gpu-check, which is the argument, passes only if it ran a test program. Stand-ins make up the build.
set -euo pipefail

BUILD=$(mktemp -d)
export BUILD OUT=$BUILD/logs
trap 'rm -rf "$BUILD"' EXIT
mkdir "$BUILD/bin"

for program in resolvent cli_test; do
  ln -s "$(type -P true)" "$BUILD/bin/$program"
  status=0
  "$1" tests >"$BUILD/output" || status=$?
  ((status == 1))
  grep 'tests: FAILED, since .* has no test program' "$BUILD/output"
done
ln -s "$(type -P true)" "$BUILD/bin/core_test"
"$1" tests
