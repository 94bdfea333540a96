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

void colour_greedily(Backend& backend, const Pattern& pattern, Index* colours) {
  const Buffer<int> labels(backend, pattern.rows);
  labels.zero();
  for_each_in_turn(backend, pattern.slices(), LabelRows<GreedyColour>{{pattern}, labels.data()});
  generate(backend, pattern.rows, colours, ColourFromLabel{labels.data()});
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
  if (!colour_with_two(backend, pattern, colours.data())) colour_greedily(backend, pattern, colours.data());
  Buffer<Index> order = identity(backend, pattern.rows);
  sort_by_key(backend, colours.data(), order.data(), pattern.rows, GreedyColour::colours);
  return {backend, std::move(order)};
}

Elimination Elimination::given(Backend& backend, const host::Order& order) {
  return {backend, upload(backend, std::vector<Index>(order.begin(), order.end()))};
}

host::Order Elimination::on_host(Backend& backend) const {
  const std::vector<Index> order = download(backend, order_.data(), order_.size());
  return {order.begin(), order.end()};
}

}  // namespace resolvent::detail
