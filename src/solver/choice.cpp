#include "solver/choice.hpp"

#include "solver/options.hpp"

namespace resolvent::detail {

/// Another matrix's factors are only a preconditioner, and a cycle in single precision is not quite linear.
Method general_method(Preconditioner kind, bool is_from_other, Side side) {
  if (is_direct(kind) && !is_from_other) return Method::preonly;
  const bool may_vary = kind == Preconditioner::gamg || kind == Preconditioner::shell;
  return may_vary && side == Side::right ? Method::fgmres : Method::gmres;
}

Method choose_method(Evidence& evidence, bool is_indefinite, Preconditioner kind, bool is_from_other,
                     Side side) {
  const Method general = general_method(kind, is_from_other, side);
  if (general == Method::preonly || kind == Preconditioner::ilu || kind == Preconditioner::lu) return general;
  const MatrixTraits& own = evidence.traits();
  if (!own.is_hermitian) return general;
  const bool is_definite = own.looks_definite && !is_indefinite;
  const bool m_is_definite = is_from_other ? evidence.other_traits()->looks_definite : is_definite;
  if (is_definite && m_is_definite) return kind == Preconditioner::shell ? Method::fcg : Method::cg;
  // MINRES needs only M to be definite. It takes the moduli of Jacobi's.
  return m_is_definite || kind == Preconditioner::none || kind == Preconditioner::jacobi ? Method::minres
                                                                                         : general;
}

}  // namespace resolvent::detail
