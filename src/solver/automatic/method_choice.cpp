#include "solver/automatic/method_choice.hpp"

namespace resolvent::detail {

/// Another matrix's factors are only a preconditioner.
Method general_method(const PreconditionerProperties& m, bool is_from_other, Side side) {
  if (m.is_exact() && !is_from_other) return Method::preonly;
  return (m.varies || m.rounds) && side == Side::right ? Method::fgmres : Method::gmres;
}

Method choose_method(Evidence& evidence, bool is_indefinite, const PreconditionerProperties& m,
                     bool is_from_other, Side side) {
  const Method general = general_method(m, is_from_other, side);
  if (!type_of(general).iterates || !m.keeps_symmetry) return general;
  const MatrixTraits& own = evidence.traits();
  if (!own.is_hermitian) return general;
  const bool is_definite = own.looks_definite && !is_indefinite;
  const bool m_is_definite = is_from_other ? evidence.other_traits()->looks_definite : is_definite;
  if (is_definite && m_is_definite) return m.varies ? Method::fcg : Method::cg;
  // MINRES needs only M to be definite, and a diagonal can be made so.
  return !m.varies && (m_is_definite || m.is_diagonal()) ? Method::minres : general;
}

}  // namespace resolvent::detail
