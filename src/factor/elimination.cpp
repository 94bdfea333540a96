#include "factor/elimination.hpp"

#include "core/algorithms.hpp"
#include "factor/launch.hpp"

namespace resolvent::detail {

namespace {

Buffer<Index> identity(Backend& backend, Index n) {
  Buffer<Index> order(backend, n);
  generate(backend, n, order.data(), OwnIndex{});
  return order;
}

template <class Rule>
void colour_by(Backend& backend, const Pattern& pattern, int count, Index* colours) {
  const Buffer<int> labels(backend, pattern.rows);
  labels.zero();
  for_each_in_turn(backend, pattern.slices(), LabelRows<Rule>{{pattern}, labels.data()});
  generate(backend, pattern.rows, colours, ColourFromLabel{labels.data(), count});
}

Buffer<Index> sorted_by_colour(Backend& backend, const Buffer<Index>& colours, int count) {
  Buffer<Index> order = identity(backend, colours.size());
  sort_by_key(backend, colours.data(), order.data(), colours.size(), count);
  return order;
}

}  // namespace

bool colour_with_two(Backend& backend, const Pattern& pattern, Index* colours) {
  const Buffer<unsigned> links(backend, pattern.rows);
  generate(backend, pattern.rows, links.data(), LinkToParent{pattern});
  for_each(backend, pattern.rows, JumpToRoot{links.data()});
  return !reduce(backend, pattern.rows, ColourByParity{pattern, links.data(), colours}).found();
}

Elimination::Elimination(Backend& backend, Buffer<Index> order)
    : order_(std::move(order)), ranks_(backend, order_.size()) {
  for_each(backend, order_.size(), InvertOrder{order_.data(), ranks_.data()});
}

Elimination Elimination::natural(Backend& backend, Index rows) { return {backend, identity(backend, rows)}; }

Elimination Elimination::multicolour(Backend& backend, const Pattern& pattern) {
  const Timed timed(backend, "factor colouring");
  const Buffer<Index> colours(backend, pattern.rows);
  if (!colour_with_two(backend, pattern, colours.data()))
    colour_by<GreedyColour>(backend, pattern, GreedyColour::colours, colours.data());
  return {backend, sorted_by_colour(backend, colours, GreedyColour::colours)};
}

Elimination Elimination::cyclic(Backend& backend, const Pattern& pattern, int colours) {
  const Timed timed(backend, "factor colouring");
  const Buffer<Index> of_rows(backend, pattern.rows);
  colour_by<NaturalLevel>(backend, pattern, colours, of_rows.data());
  return {backend, sorted_by_colour(backend, of_rows, colours)};
}

Elimination Elimination::given(Backend& backend, const host::Order& order) {
  return {backend, uploaded(backend, std::vector<Index>(order.begin(), order.end()))};
}

Elimination Elimination::of_blocks(Backend& backend, int size) const {
  Buffer<Index> order(backend, order_.size() * size);
  generate(backend, order.size(), order.data(), UnknownOfBlock{order_.data(), size});
  return {backend, std::move(order)};
}

host::Order Elimination::on_host(Backend& backend) const {
  const std::vector<Index> order = downloaded(backend, order_.data(), order_.size());
  return {order.begin(), order.end()};
}

}  // namespace resolvent::detail
