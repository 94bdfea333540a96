#pragma once

// The tables of methods and preconditioners. Each line gives an enumerator, and names the type that one
// source file defines. New lines go last, so that the enumerators keep their values.

// clang-format off
#define RESOLVENT_METHODS(ENTRY) \
  ENTRY(cg)                      \
  ENTRY(fcg)                     \
  ENTRY(minres)                  \
  ENTRY(bcgs)                    \
  ENTRY(gmres)                   \
  ENTRY(fgmres)                  \
  ENTRY(lsqr)                    \
  ENTRY(chebyshev)               \
  ENTRY(richardson)              \
  ENTRY(preonly)

#define RESOLVENT_PRECONDITIONERS(ENTRY) \
  ENTRY(none)                            \
  ENTRY(jacobi)                          \
  ENTRY(pbjacobi)                        \
  ENTRY(sor)                             \
  ENTRY(ilu)                             \
  ENTRY(icc)                             \
  ENTRY(lu)                              \
  ENTRY(cholesky)                        \
  ENTRY(qr)                              \
  ENTRY(gamg)                            \
  ENTRY(bjacobi)                         \
  ENTRY(schwarz)                         \
  ENTRY(shell)                           \
  ENTRY(ksp)                             \
  ENTRY(composite)                       \
  ENTRY(mat)                             \
  ENTRY(ldlt)                            \
  ENTRY(fieldsplit)                      \
  ENTRY(lsc)                             \
  ENTRY(vpbjacobi)                       \
  ENTRY(bilu)                            \
  ENTRY(cpr)                             \
  ENTRY(ams)
// clang-format on

namespace resolvent {

#define RESOLVENT_ENUMERATOR(name) name,

/// As in PETSc, a direct solve is `preonly` with a complete factorisation for its preconditioner.
enum class Method { RESOLVENT_METHODS(RESOLVENT_ENUMERATOR) };
/// Options spell `schwarz` as `asm`. `shell` is the user's own, given to Solver::set_preconditioner().
enum class Preconditioner { RESOLVENT_PRECONDITIONERS(RESOLVENT_ENUMERATOR) };

#undef RESOLVENT_ENUMERATOR

}  // namespace resolvent
