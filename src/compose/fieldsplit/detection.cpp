#include "compose/fieldsplit/detection.hpp"

#include "core/launch.hpp"
#include "resolvent/sparse_operations.hpp"

namespace resolvent::detail {

namespace {

template <class T>
Buffer<double> diagonal_signs(MatrixSource<T>& matrix) {
  Buffer<double> signs(matrix.backend(), matrix.row_layout().local_rows());
  generate(matrix.backend(), signs.size(), signs.data(), SignOfEntry<Native<T>>{matrix.diagonal()});
  return signs;
}

SignCounts count_signs(Backend& backend, const Communicator& ranks, const Buffer<double>& signs) {
  return ranks.total(reduce(backend, signs.size(), CountSigns{signs.data()}));
}

Buffer<int> labels_by_sign(Backend& backend, Index rows, const LabelBySign& rule) {
  Buffer<int> labels(backend, rows);
  generate(backend, rows, labels.data(), rule);
  return labels;
}

/// In [A Bᴴ; −B C] all diagonal entries have one sign, but the fields have different units. So across the
/// skew couplings, the diagonal is larger on the same side everywhere. Convection is skew too; it is told
/// apart by the diffusion that comes with it.
template <class T>
std::optional<DetectedConstraints> by_skew_couplings(MatrixSource<T>& matrix) {
  using V = Native<T>;
  constexpr double most_hermitian_share = 0.2;
  Backend& backend = matrix.backend();
  const Index rows = matrix.row_layout().local_rows();
  const SparseMatrix<T> a = matrix.handle();
  const SparseMatrix<T> flipped = adjoint(a);
  const auto difference = make_matrix_source<T>(add<T>(1, a, -1, flipped));
  const auto sum = make_matrix_source<T>(add<T>(1, a, 1, flipped));
  difference->follow_values();
  sum->follow_values();
  const WholeRows<V> skew(*difference->blocks());
  const WholeRows<V> hermitian(*sum->blocks());
  const Extended<V> diagonal = skew.extend(matrix.diagonal());
  const SkewAndHermitian<V> parts{skew.csr(), hermitian.csr().values, diagonal.data};

  const Buffer<double> signs(backend, rows);
  generate(backend, rows, signs.data(), CompareAcrossSkew<V>{parts});
  std::optional<JoinedRows> joined;
  if (difference->split()) joined.emplace(*difference->blocks());
  const auto all_signs =
      joined ? extended<double>(joined->plan, signs.data()) : Extended<double>{.data = signs.data()};
  const auto sizes = matrix.ranks().total(reduce(backend, rows, MeasureCrossing<V>{parts, all_signs.data}));
  if (!(sizes[1] < most_hermitian_share * sizes[0])) return std::nullopt;
  const double marked = count_signs(backend, matrix.ranks(), signs).rarer();
  return DetectedConstraints{labels_by_sign(backend, rows, {signs.data(), marked, false}), "skew couplings"};
}

}  // namespace

template <class T>
SignCounts count_diagonal_signs(MatrixSource<T>& matrix) {
  return count_signs(matrix.backend(), matrix.ranks(), diagonal_signs(matrix));
}

template <class T>
std::optional<DetectedConstraints> detect_constraints(MatrixSource<T>& matrix, bool prefers_zeros) {
  const Buffer<double> signs = diagonal_signs(matrix);
  const SignCounts counts = count_signs(matrix.backend(), matrix.ranks(), signs);
  if (counts.positive + counts.negative == 0) return std::nullopt;
  const bool uses_sign = counts.positive > 0 && counts.negative > 0 && !(prefers_zeros && counts.zero > 0);
  if (!uses_sign && counts.zero == 0) return by_skew_couplings(matrix);
  return DetectedConstraints{
      labels_by_sign(matrix.backend(), signs.size(), {signs.data(), uses_sign ? counts.rarer() : 0, true}),
      uses_sign ? "the sign of the diagonal" : "zeros on the diagonal"};
}

#define RV_INSTANTIATE(T)                                     \
  template SignCounts count_diagonal_signs(MatrixSource<T>&); \
  template std::optional<DetectedConstraints> detect_constraints(MatrixSource<T>&, bool);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
