// Automatic nested dissection (George and Liu, SIAM J. Numer. Anal. 15(5), 1978): the middle level of a
// breadth-first search from a far vertex separates each connected part. The orderings for large systems stop
// dissecting at about the size of a batch's whole system.

#include "batch/analysis.hpp"
#include "ordering/graph.hpp"

namespace resolvent::detail::batch {

namespace {

class LevelSets {
 public:
  explicit LevelSets(host::PatternView graph) : graph_(graph), depths_(graph.rows(), unreached) {}

  bool is_taken(int vertex) const { return depths_[vertex] == taken; }

  /// Takes a separator out of the vertex's part, or all of a part that has none, and appends it.
  void separate(int vertex, host::Order& taken_so_far) {
    constexpr int searches = 3;
    for (int round = 0; round < searches; ++round) {
      search(vertex);
      vertex = reached_.back();
    }
    const int deepest = depths_[vertex];
    const int middle = std::clamp(depths_[reached_[reached_.size() / 2]], 1, std::max(deepest - 1, 1));
    const std::size_t first = taken_so_far.size();
    for (const int own : reached_) {
      const auto is_beyond = [&](int other) { return depths_[other] > middle; };
      if (deepest < 2 ||
          (depths_[own] == middle && std::ranges::any_of(host::columns_of(graph_, own), is_beyond)))
        taken_so_far.push_back(own);
    }
    for (std::size_t k = first; k < taken_so_far.size(); ++k) depths_[taken_so_far[k]] = taken;
  }

 private:
  static constexpr int unreached = -1;
  static constexpr int taken = -2;

  void search(int start) {
    for (const int vertex : reached_) depths_[vertex] = is_taken(vertex) ? taken : unreached;
    reached_.assign(1, start);
    depths_[start] = 0;
    for (std::size_t next = 0; next < reached_.size(); ++next) {
      const int vertex = reached_[next];
      for (const int other : host::columns_of(graph_, vertex)) {
        if (depths_[other] != unreached) continue;
        depths_[other] = depths_[vertex] + 1;
        reached_.push_back(other);
      }
    }
  }

  host::PatternView graph_;
  std::vector<int> depths_;
  std::vector<int> reached_;
};

}  // namespace

host::Order dissection_by_level_sets(host::PatternView graph) {
  LevelSets sets(graph);
  host::Order order;
  for (int vertex = 0; vertex < graph.rows(); ++vertex) {
    while (!sets.is_taken(vertex)) sets.separate(vertex, order);
  }
  std::reverse(order.begin(), order.end());
  return order;
}

}  // namespace resolvent::detail::batch
