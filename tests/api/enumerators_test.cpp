#include <gtest/gtest.h>

#include "resolvent/resolvent.hpp"
#include "uses.hpp"

#define RV_HOLD(Enum, ...)               \
  static_assert([] {                     \
    using enum Enum;                     \
    return count_from_zero(__VA_ARGS__); \
  }())

/// They are also spelt as they are named.
#define RV_HOLD_SPELLING(Enum, ...)                   \
  TEST(Spelling, Enum) {                              \
    RV_HOLD(Enum, __VA_ARGS__);                       \
    using enum Enum;                                  \
    EXPECT_EQ(spelling({__VA_ARGS__}), #__VA_ARGS__); \
  }

namespace resolvent::testing {
namespace {

/// `asm` and `auto` are keywords.
template <class Enum>
std::string spelling(std::initializer_list<Enum> enumerators) {
  std::string text;
  for (const Enum enumerator : enumerators) {
    const std::string_view name = to_string(enumerator);
    text.append(text.empty() ? "" : ", ")
        .append(name == "asm"    ? "schwarz"
                : name == "auto" ? "automatic"
                                 : name);
  }
  return text;
}

RV_HOLD(Memory, host, device);
RV_HOLD(Precision, single, full);
RV_HOLD(FactorisationError::Cause, zero_pivot, not_positive_definite, rank_deficient, not_finite);
RV_HOLD(Form, plain, transposed, adjoint, conjugated);
RV_HOLD(ScatterMode, insert, add);
RV_HOLD(SparseFormat, automatic, csr, ell, sell);
RV_HOLD(Side, left, right);
RV_HOLD(SchwarzType, basic, restricted);
RV_HOLD(Ordering, natural, rcm, amd, nd, multicolor);
RV_HOLD(Shift, none, nonzero, positive_definite, inblocks);
RV_HOLD(Reuse, keep, refresh, rebuild);
RV_HOLD(Smoother, chebyshev, l1_jacobi);
RV_HOLD(Residuals, estimated, recomputed);

RV_HOLD_SPELLING(Device, cpu, simulated, gpu)
RV_HOLD_SPELLING(Method, cg, fcg, minres, bcgs, gmres, fgmres, lsqr, chebyshev, richardson, preonly)
RV_HOLD_SPELLING(Preconditioner, none, jacobi, pbjacobi, sor, ilu, icc, lu, cholesky, qr, gamg, bjacobi,
                 schwarz, shell, ksp, composite, mat)
RV_HOLD_SPELLING(StopReason, converged, iteration_limit, stagnated, diverged, breakdown, indefinite_matrix,
                 indefinite_preconditioner, not_finite, singular, preconditioner_failed, interrupted,
                 too_slow)
RV_HOLD_SPELLING(FileFormat, matrix_market, petsc_binary, number_list, harwell_boeing, numpy, matlab,
                 octave_text)
RV_HOLD_SPELLING(ScalarType, f32, f64, c64, c128)
RV_HOLD_SPELLING(Storage, sparse, dense)
RV_HOLD_SPELLING(Symmetry, general, symmetric, skew_symmetric, hermitian)
RV_HOLD_SPELLING(ValueField, automatic, integer, pattern)

TEST(Spelling, KeywordsAreSpeltAsInOptions) {
  EXPECT_EQ(to_string(Preconditioner::schwarz), "asm");
  EXPECT_EQ(to_string(ValueField::automatic), "auto");
}

}  // namespace
}  // namespace resolvent::testing
