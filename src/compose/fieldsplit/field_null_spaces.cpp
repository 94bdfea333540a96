#include "compose/fieldsplit/field_null_spaces.hpp"

#include "compose/fieldsplit/composed_operator.hpp"
#include "compose/fieldsplit/detection_kernels.hpp"
#include "operator/column_kernels.hpp"
#include "operator/power_method.hpp"
#include "sparse/product/product_vectors.hpp"

namespace resolvent::detail {

namespace {

/// The span of those parts of the vectors that have at least this norm beyond the parts before them.
template <class V>
std::shared_ptr<Subspace<V>> span_of_parts(const Subspace<V>* whole, const FieldUnknowns& field,
                                           double least_norm) {
  if (whole == nullptr) return nullptr;
  Backend& backend = backend_of(field.layout.context());
  const Communicator& ranks = ranks_of(field.layout.context());
  const Index rows = field.list.size();
  const Buffer<V> parts(backend, rows * whole->dimension());
  std::shared_ptr<Subspace<V>> span;
  for (int k = 0, kept = 0; k < whole->dimension(); ++k) {
    V* part = parts.data() + kept * rows;
    generate(backend, rows, part, ListedEntries<V>{whole->vector(k), field.list.data()});
    if (span) span->remove_from({part}, {});
    if (ranks.total(reduce(backend, rows, Norm2<V>{part})).root() < least_norm) continue;
    span = std::make_shared<Subspace<V>>(backend, ranks, rows, Columns<const V>{parts.data(), rows, ++kept},
                                         max_panel_width);
  }
  return span;
}

template <class V>
OwnedNullSpaces<V> spans_of_parts(NullSpaces<V> whole, const FieldUnknowns& field, double least_norm) {
  const auto own = span_of_parts(whole.own, field, least_norm);
  return {own, whole.of_adjoint == whole.own ? own : span_of_parts(whole.of_adjoint, field, least_norm)};
}

template <class T>
BlockRows<Native<T>> rows_of_block(MatrixSource<T>& matrix) {
  return {matrix.blocks()->local, matrix.blocks()->off_rank};
}

/// Each row is tested by itself, so that a penalty hides no other.
template <class T>
bool annihilates_ones(MatrixSource<T>& matrix, double tolerance) {
  const CountRowsWithSum<Native<T>> kernel{rows_of_block(matrix), tolerance};
  return matrix.ranks().total(reduce(matrix.backend(), kernel.rows.local.rows, kernel)) == 0;
}

/// The same for A₀₁ or A₁₀ᴴ, apart from the walls. A wall's row may have a sum, if a penalty puts its part in
/// the Schur complement below the rounding of a quarter of the other rows' parts.
template <class T>
ImageOfConstant image_within_walls(FieldBlocks<T>& blocks, MatrixSource<T>& coupling, double tolerance) {
  WeighCouplings<Native<T>> kernel{rows_of_block(coupling), rows_of_block(blocks(0, 0)),
                                   rows_of_block(blocks(0, 1)), blocks(0, 0).diagonal(), tolerance};
  const auto weigh = [&] {
    return coupling.ranks().total(reduce(coupling.backend(), kernel.coupling.local.rows, kernel));
  };
  const auto all = weigh();
  kernel.least_heavy = all.heaviest_with_sum.value / std::sqrt(epsilon<Native<T>>);
  if (kernel.least_heavy == 0) return {true, true};
  const auto totals = weigh();
  constexpr int rows_for_each_exception = 3;
  return {4 * totals.heavy > totals.coupled, rows_for_each_exception * all.unlike_differences <= all.joining};
}

}  // namespace

template <class V>
OwnedNullSpaces<V> null_spaces_of_block(NullSpaces<V> whole, const FieldUnknowns& field) {
  return spans_of_parts(whole, field, 1 - 16 * epsilon<V>);
}

template <class V>
OwnedNullSpaces<V> null_spaces_of_complement(NullSpaces<V> whole, const FieldUnknowns& field) {
  return spans_of_parts(whole, field, std::sqrt(epsilon<V>));
}

template <class V>
std::shared_ptr<Subspace<V>> constant_in_field(const FieldUnknowns& field, const RowLayout& whole) {
  Backend& backend = backend_of(whole.context());
  const Buffer<V> ones(backend, field.list.size());
  const Buffer<V> vector(backend, whole.local_rows());
  generate(backend, ones.size(), ones.data(), Constant<V>{V{1}});
  vector.zero();
  launch_on_columns(backend, 1,
                    StoreField<V>{ones.size(), {ones.data()}, field.list.data(), {vector.data()}, {}});
  return std::make_shared<Subspace<V>>(backend, ranks_of(whole.context()), vector.size(),
                                       Columns<const V>{vector.data()}, max_panel_width);
}

/// The check of the error leaves out what this finds, so the constant's image under the Schur complement may
/// be no more than rounding. The two couplings enter that as a product, so each has room for the rounding of
/// its assembly, which grows with the mesh.
template <class T>
ImageOfConstant image_of_constant(FieldBlocks<T>& blocks) {
  constexpr double unit = epsilon<Native<T>>;
  const double of_couplings = std::min(4096 * unit, std::sqrt(unit) / 4);
  MatrixSource<T>& last = blocks(1, 1);
  ImageOfConstant image = image_within_walls(blocks, blocks(0, 1), of_couplings);
  image.vanishes = image.vanishes &&
                   image_within_walls(blocks, blocks(1, 0).adjoint(), of_couplings).vanishes &&
                   (last.entries() == 0 ||
                    (annihilates_ones(last, 8 * unit) && annihilates_ones(last.adjoint(), 8 * unit)));
  return image;
}

#define RV_INSTANTIATE(T)                                                                                  \
  template OwnedNullSpaces<Native<T>> null_spaces_of_block(NullSpaces<Native<T>>, const FieldUnknowns&);   \
  template OwnedNullSpaces<Native<T>> null_spaces_of_complement(NullSpaces<Native<T>>,                     \
                                                                const FieldUnknowns&);                     \
  template std::shared_ptr<Subspace<Native<T>>> constant_in_field(const FieldUnknowns&, const RowLayout&); \
  template ImageOfConstant image_of_constant(FieldBlocks<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
