#include "factor/incomplete/red_black.hpp"

#include "core/algorithms.hpp"
#include "core/launch.hpp"
#include "factor/incomplete/red_black_kernels.hpp"
#include "operator/panels.hpp"

namespace resolvent::detail {

template <class V>
std::unique_ptr<RedBlackSystem<V>> RedBlackSystem<V>::make(Backend& backend, const Pattern& matrix) {
  const Timed timed(backend, "red-black pattern");
  const Buffer<Index> colours(backend, matrix.rows + 1);
  if (reduce(backend, matrix.rows, FindIrregularRow{matrix}).found() ||
      !colour_with_two(backend, matrix, colours.data())) {
    return nullptr;
  }
  exclusive_scan(backend, colours.data(), matrix.rows);
  const Index blacks = read_back(backend, colours.data() + matrix.rows);
  return blacks > 0 ? std::make_unique<RedBlackSystem>(backend, matrix, colours.data(), blacks) : nullptr;
}

template <class V>
RedBlackSystem<V>::Half::Half(Backend& backend, const Pattern& matrix, const RedBlackOrder& order,
                              bool black) {
  const ColourRows rows{matrix, order, black};
  const Index blacks = order.rows - order.reds;
  const Index count = black ? blacks : order.reds;
  offsets = Buffer<Index>(backend, count + 1);
  generate(backend, count, offsets.data(), rows);
  exclusive_scan(backend, offsets.data(), count);
  columns = Buffer<LocalIndex>(backend, read_back(backend, offsets.data() + count));
  values = Buffer<V>(backend, columns.size());
  for_each(backend, count, ListColourColumns{rows, offsets.data(), columns.data()});
  pattern = {count, black ? order.rows : blacks, columns.size(), offsets.data(), columns.data()};
  if (plan.emplace(backend, pattern).suits_slices) packed = PackedMatrix<V>::make(backend, pattern);
  product.emplace(backend, csr(), *plan, packed ? packed->view() : Packed<V>{}, widest_panel(order.rows));
}

template <class V>
RedBlackOrder RedBlackSystem<V>::number(const Index* blacks_before, Index blacks) const {
  const RedBlackOrder order{places_.size(), places_.size() - blacks, places_.data(), unknowns_.data()};
  for_each(this->backend(), order.rows, NumberByColour{blacks_before, order});
  return order;
}

template <class V>
RedBlackSystem<V>::RedBlackSystem(Backend& backend, const Pattern& matrix, const Index* blacks_before,
                                  Index blacks)
    : Operator<V>(backend, blacks),
      places_(backend, matrix.rows),
      unknowns_(backend, matrix.rows),
      order_(number(blacks_before, blacks)),
      red_(backend, matrix, order_, false),
      black_(backend, matrix, order_, true),
      pivots_(backend, matrix.rows),
      both_(backend, matrix.rows * widest_panel(matrix.rows)),
      jacobi_(backend, blacks) {}

template <class V>
bool RedBlackSystem<V>::set_values(const Csr<V>& matrix, bool definite) {
  Backend& backend = this->backend();
  const Timed timed(backend, "red-black values");
  for (Half* half : {&red_, &black_}) {
    for_each(backend, half->pattern.rows,
             FactorColour<V>{{matrix, order_, half == &black_},
                             matrix.values,
                             {definite, false},
                             half->offsets.data(),
                             half->values.data(),
                             pivots_.data()});
    if (half->packed) half->packed->copy_values(backend, half->csr());
  }
  jacobi_.set_diagonal(pivots_.data() + order_.reds);
  return !reduce(backend, order_.rows, SurveyPivots<V>{pivots_.data(), order_.places}).unusable.found();
}

template <class V>
void RedBlackSystem<V>::apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const {
  apply_with_dots(x, y, {}, stopped);
}

/// S x = [E B] [−R⁻¹F x; x]
template <class V>
Partials<Dots<V>> RedBlackSystem<V>::apply_with_dots(Columns<const V> x, Columns<V> y, DotRequest<V> dots,
                                                     StopFlags stopped) const {
  const Columns<V> both{both_.data(), order_.rows, y.count};
  copy_columns(this->backend(), this->rows(), x, {both.data + order_.reds, both.stride, both.count}, stopped);
  red_.product->apply(x, both, stopped);
  return black_.product->apply_with_dots(both, y, dots, stopped);
}

template <class V>
double RedBlackSystem<V>::reduce_rhs(const V* b, V* reduced) const {
  generate(this->backend(), order_.rows, both_.data(), SolveReds<V>{order_, pivots_.data(), b});
  black_.product->apply({both_.data()}, {reduced}, {});
  return reduce(this->backend(), this->rows(), SubtractFromBlacks<V>{order_, b, reduced}).root();
}

template <class V>
void RedBlackSystem<V>::expand(const V* b, const V* reduced, double scale, V* x) const {
  red_.product->apply({reduced}, {both_.data()}, {});
  generate(this->backend(), order_.rows, x,
           JoinColours<V>{{order_, pivots_.data(), b}, both_.data(), reduced, static_cast<RealOf<V>>(scale)});
}

#define RV_INSTANTIATE(V) template class RedBlackSystem<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
