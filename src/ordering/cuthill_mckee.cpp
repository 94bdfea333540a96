#include "ordering/graph.hpp"
#include "ordering/orderings.hpp"
#include "ordering/refusals.hpp"

namespace resolvent::detail::host {
namespace {

class CuthillMcKee {
 public:
  explicit CuthillMcKee(PatternView graph) : graph_(graph), distances_(graph.rows(), unreached) {}

  Order order() && {
    for (LocalIndex vertex = 0; vertex < graph_.rows(); ++vertex) {
      if (distances_[vertex] == unreached) append_component(vertex);
    }
    return std::move(order_);
  }

 private:
  static constexpr LocalIndex unreached = -1;

  auto by_degree() const {
    return [this](LocalIndex vertex) { return std::pair(columns_of(graph_, vertex).size(), vertex); };
  }

  /// George and Liu's pseudo-peripheral start: move to the farthest level until the search gets no deeper.
  void append_component(LocalIndex vertex) {
    const Index first = std::ssize(order_);
    LocalIndex depth = append_breadth_first(vertex);
    for (LocalIndex previous = 0; depth > previous;) {
      const auto component = std::span(order_).subspan(first);
      const auto farthest = std::ranges::find(component, depth, [&](LocalIndex v) { return distances_[v]; });
      const LocalIndex start = *std::ranges::min_element(farthest, component.end(), {}, by_degree());
      for (const LocalIndex reached : component) distances_[reached] = unreached;
      order_.resize(first);
      previous = std::exchange(depth, append_breadth_first(start));
    }
  }

  /// Takes each vertex's new neighbours by ascending degree. Gives the distance to the last.
  LocalIndex append_breadth_first(LocalIndex start) {
    distances_[start] = 0;
    order_.push_back(start);
    for (std::size_t next = order_.size() - 1; next < order_.size(); ++next) {
      const LocalIndex vertex = order_[next];
      const Index known = std::ssize(order_);
      for (const LocalIndex neighbour : columns_of(graph_, vertex)) {
        if (distances_[neighbour] != unreached) continue;
        distances_[neighbour] = distances_[vertex] + 1;
        order_.push_back(neighbour);
      }
      std::ranges::sort(order_.begin() + known, order_.end(), {}, by_degree());
    }
    return distances_[order_.back()];
  }

  PatternView graph_;
  std::vector<LocalIndex> distances_;
  Order order_;
};

}  // namespace

Order reverse_cuthill_mckee(PatternView graph) {
  return within_memory("reverse Cuthill-McKee", graph, [&] {
    Order order = CuthillMcKee(graph).order();
    std::ranges::reverse(order);
    return order;
  });
}

}  // namespace resolvent::detail::host
