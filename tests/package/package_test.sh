#!/usr/bin/env bash
# Installs a build, moves the installed tree, and builds and runs users' programs against it.
#   package_test.sh BUILD VERSION
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
examples=$here/../../examples
build=$1
version=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "$*" >&2
  exit 1
}

echo "== cmake --install"
cmake --install "$build" --prefix "$scratch/staged" >/dev/null
mv staged prefix
export CMAKE_PREFIX_PATH=$scratch/prefix
PKG_CONFIG_PATH=$(dirname "$(find "$scratch/prefix" -name resolvent.pc)")
export PKG_CONFIG_PATH
libdir=$(pkg-config --variable=libdir resolvent)
prefix/bin/resolvent solve "$examples/plate.mtx"
[[ $(ldd prefix/bin/resolvent) == *"libresolvent.so.${version%.*} => $scratch/prefix/"* ]] ||
  fail "the program does not load the installed library by its versioned name"

if [[ -e $build/bin/petsc_user ]]; then
  echo "== the PETSc plug-in"
  "$build/bin/petsc_user" --gtest_brief=1 --gtest_filter='Ksp.GivesPetscsAnswer*' -dll_append "$libdir/libresolvent_petsc.so"
fi

echo "== pkg-config, with gcc, g++ and gfortran"
pkg-config --exact-version="$version" resolvent
read -ra flags <<<"$(pkg-config --cflags --libs resolvent) -Wl,-rpath,$libdir -Wall -Wextra -pedantic -Werror"
module=$(pkg-config --variable=fortran_source resolvent)
gcc -std=c99 "$examples/from_c.c" "${flags[@]}" -o from_c
g++ -std=c++20 "$examples/poisson.cpp" "${flags[@]}" -o from_cpp
gfortran -std=f2018 -fcheck=all "$module" "$examples/from_fortran.f90" "${flags[@]}" -o from_fortran
gfortran -std=f2018 -fcheck=all "$module" "$here/c_style.f90" "${flags[@]}" -o c_style
./from_c
./from_cpp
./from_fortran
./c_style

echo "== find_package"
configure() { cmake -S "$here/installed" -B "$1" -DEXAMPLES="$examples" -DLANGUAGE="$1" -DWANTED_VERSION="$2"; }
for language in C CXX Fortran; do
  configure "$language" "$version" >/dev/null
  cmake --build "$language"
  "$language/user"
done
if configure C 0.0 &>/dev/null; then fail "the package passed for another minor version"; fi

if [[ -e $libdir/libresolvent_mpi.so ]]; then
  echo "== MPI, with pkg-config and with find_package"
  read -ra mpi_flags <<<"$(pkg-config --cflags --libs resolvent-mpi) -Wl,-rpath,$libdir"
  mpicxx -std=c++20 "$examples/distributed.cpp" "${mpi_flags[@]}" -o from_mpicxx
  mpicc -std=c99 "$examples/newton.c" "${mpi_flags[@]}" -lm -o from_mpicc
  mpifort "$module" "$(pkg-config --variable=fortran_source resolvent-mpi)" "$examples/newton.f90" "${mpi_flags[@]}" -o from_mpifort
  for program in from_mpicxx from_mpicc from_mpifort; do mpiexec -n 2 "./$program"; done
  for language in C CXX Fortran; do
    cmake -S "$here/on_ranks" -B "on_ranks_$language" -G Ninja -DEXAMPLES="$examples" -DLANGUAGE="$language" >/dev/null
    cmake --build "on_ranks_$language"
    mpiexec -n 2 "on_ranks_$language/user"
  done
  [[ $(mpiexec -n 2 prefix/bin/resolvent solve "$examples/plate.mtx" | grep -c converged) == 1 ]] ||
    fail "the installed program does not solve as one on two ranks"
fi

# The library would take minutes to compile again, so the user's object is linked to the installed one.
echo "== FetchContent"
cmake -S "$here/fetched" -B fetched -G Ninja -DRESOLVENT_CUDA=OFF >/dev/null
plan=$(ninja -C fetched -t commands all)
[[ $plan == *"-o user "*"/libresolvent.so.$version"* ]] || fail "the user's program does not link the library"
[[ $plan != *_test* && $plan != *bench_* ]] || fail "the user's project builds our tests or benchmarks"
object=$(ninja -C fetched -t inputs user | grep '^CMakeFiles/user.dir/.*\.o$')
ninja -C fetched "$object"
g++ "fetched/$object" "${flags[@]}" -o from_fetched
./from_fetched
cmake --install fetched --prefix "$scratch/users" >/dev/null
[[ ! -e users ]] || fail "the user's project installs our files"
