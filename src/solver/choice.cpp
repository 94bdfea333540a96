#include "solver/choice.hpp"

#include "core/launch.hpp"
#include "solver/kernels.hpp"
#include "vector/hermitian.hpp"

namespace resolvent::detail {

namespace {

/// `definite` stands for Hermitian with a diagonal of one sign, as a definite matrix is.
enum class Appearance { general, hermitian, definite };

template <class T>
Appearance appearance_of(const SystemMatrix<T>& matrix) {
  using V = Native<T>;
  const Timed timed(matrix.backend(), "solver choice");
  const Buffer<V> diagonal(matrix.backend(), matrix.storage() ? matrix.rows() : 0);
  if (matrix.storage()) matrix.storage()->find_diagonal(*matrix.csr(), diagonal.data());
  if (!is_hermitian<V>(matrix.exact(), diagonal.data(), std::max(1e-10, 100 * epsilon<V>)))
    return Appearance::general;
  const auto signs = reduce(matrix.backend(), diagonal.size(), CountSigns<V>{diagonal.data()});
  return std::max(signs[0], signs[1]) == matrix.rows() ? Appearance::definite : Appearance::hermitian;
}

struct Candidates {
  Method definite;  ///< For a Hermitian definite matrix.
  Method general;
};

Candidates candidates_for(Preconditioner kind) {
  switch (kind) {
    case Preconditioner::lu:
    case Preconditioner::cholesky:
      return {Method::preonly, Method::preonly};
    case Preconditioner::ilu:
      return {Method::gmres, Method::gmres};
    case Preconditioner::gamg:  // A cycle in single precision is not quite linear.
      return {Method::cg, Method::fgmres};
    case Preconditioner::shell:
      return {Method::fcg, Method::fgmres};
    default:
      return {Method::cg, Method::gmres};
  }
}

}  // namespace

template <class T>
Method choose_method(const SystemMatrix<T>& matrix, const SystemMatrix<T>* other, Preconditioner kind,
                     Side side) {
  if (matrix.rows() != matrix.cols()) return Method::lsqr;
  auto [definite, general] = candidates_for(kind);
  // Another matrix's factors are only a preconditioner.
  if (general == Method::preonly && other != nullptr) {
    definite = kind == Preconditioner::cholesky ? Method::cg : Method::gmres;
    general = Method::gmres;
  }
  if (general == Method::fgmres && side == Side::left) general = Method::gmres;
  if (definite == general) return general;

  const Appearance own = appearance_of(matrix);
  if (own == Appearance::general) return general;
  const bool is_definite = (other != nullptr ? appearance_of(*other) : own) == Appearance::definite;
  if (is_definite && own == Appearance::definite) return definite;
  // MINRES needs only M to be definite. It takes the moduli of Jacobi's.
  return is_definite || kind == Preconditioner::none || kind == Preconditioner::jacobi ? Method::minres
                                                                                       : general;
}

#define RV_INSTANTIATE(T) \
  template Method choose_method(const SystemMatrix<T>&, const SystemMatrix<T>*, Preconditioner, Side);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
