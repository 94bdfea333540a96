#include "ordering/dissection/splitting.hpp"

#include <cmath>

#include "core/algorithms.hpp"
#include "ordering/dissection/components.hpp"
#include "ordering/dissection/minimum_degree.hpp"
#include "ordering/dissection/separator/separators.hpp"
#include "ordering/dissection/subgraph.hpp"

namespace resolvent::detail::dissection {
namespace {

class Dissection {
 public:
  /// The whole graph's components are the first parts.
  Dissection(Backend& backend, const GraphView& whole, const FactorWatch& watch)
      : backend_(backend),
        watch_(watch),
        whole_(whole),
        order_(backend, whole.size),
        steps_(backend, whole.size),
        leaves_(backend, whole.size / 2),
        leaf_count_(zeros<int>(backend, 1)),
        parts_(backend, 1, whole.size),
        seats_(backend, whole.size) {
    each(backend, whole.size,
         SeatInOnePart{whole.size, seats_.data(), parts_.starts.data(), parts_.of_vertex.data()});
    split(whole, zeros<bool>(backend, whole.size).data());
  }

  bool has_parts() const { return graph_.size() > 0; }

  Buffer<bool> separate_parts() {
    const auto find = backend_.is_accelerator() ? find_separators : find_separators_in_batches;
    return find(backend_, graph_.view(), parts_.view(), plan_, watch_);
  }

  /// Whether a separator has a tenth of all the vertices, or several take as much memory as that would.
  bool are_large(const Buffer<bool>& separators) const {
    const auto size = static_cast<double>(reduce(backend_, separators.size(), CountFlags{separators.data()}));
    return 10 * size >= whole_.size * std::sqrt(parts_.view().count);
  }

  void split_parts(const Buffer<bool>& separators) { split(graph_.view(), separators.data()); }

  Buffer<LocalIndex> order_leaves() const {
    Buffer<LocalIndex> steps(backend_, whole_.size);
    backend_.copy(steps.data(), steps_.data(), {.bytes = steps.bytes()}, Direction::on_device);
    int count = 0;
    backend_.copy(&count, leaf_count_.data(), {.bytes = sizeof count}, Direction::to_host);
    constexpr int between_checks = 2048;
    const int batch = backend_.is_accelerator() ? count : between_checks;
    for (int first = 0; first < count; first += batch) {
      watch_.check();
      launch_teams(backend_, {std::min(batch, count - first)},
                   OrderLeaves{whole_, leaves_.data() + first, order_.data(), steps_.data(), steps.data()});
    }
    return steps;
  }

 private:
  void split(const GraphView& graph, const bool* in_separator) {
    const Buffer<LocalIndex> roots = find_components(backend_, graph, in_separator);
    const Buffer<Index> keys(backend_, Index{graph.size} + 1);
    const Buffer<Index> vertices(backend_, graph.size);
    const auto sizes = zeros<int>(backend_, graph.size);
    each(backend_, graph.size,
         KeyByComponent{parts_.view(), roots.data(), keys.data(), vertices.data(), sizes.data()});
    sort_by_key(backend_, keys.data(), vertices.data(), graph.size, 2 * Index{graph.size});

    Index* counts = keys.data();
    const SortedComponents sorted{vertices.data(), roots.data(), sizes.data(), seats_.data(), counts};
    each(backend_, graph.size,
         Reseat{sorted, order_.data(), steps_.data(), leaves_.data(), leaf_count_.data()});
    exclusive_scan(backend_, counts, graph.size);
    const Index totals = read_back(backend_, counts + graph.size);
    const LocalIndex kept = TwoCounts::vertices(totals);

    const Buffer<LocalIndex> images(backend_, graph.size);
    Buffer<Seat> seats(backend_, kept);
    parts_ = Parts(backend_, static_cast<LocalIndex>(TwoCounts::others(totals)), kept);
    each(backend_, graph.size,
         KeepLargeComponents{sorted, images.data(), seats.data(), parts_.starts.data(),
                             parts_.of_vertex.data()});
    seats_ = std::move(seats);
    graph_ = kept > 0 ? induced_subgraph(backend_, graph, images.data(), kept) : Graph();
  }

  Backend& backend_;
  const FactorWatch& watch_;
  GraphView whole_;
  Buffer<LocalIndex> order_;
  Buffer<LocalIndex> steps_;
  Buffer<Leaf> leaves_;
  Buffer<int> leaf_count_;
  Graph graph_;  // Of the parts that are still to be split.
  Parts parts_;
  Buffer<Seat> seats_;
  SeparatorPlan plan_;
};

}  // namespace

std::optional<Buffer<LocalIndex>> dissect(Backend& backend, const GraphView& graph,
                                          const FactorWatch& watch) {
  // Balanced cuts end long before this. Parts that are left keep their order.
  constexpr int greatest_depth = 100;
  if (graph.size == 0) return Buffer<LocalIndex>();
  Dissection dissection(backend, graph, watch);
  for (int depth = 0; dissection.has_parts() && depth < greatest_depth; ++depth) {
    watch.check();
    const Buffer<bool> separators = dissection.separate_parts();
    if (depth == 0 && backend.is_accelerator() && graph.size <= most_rows_of_bits &&
        dissection.are_large(separators))
      return std::nullopt;
    dissection.split_parts(separators);
  }
  return dissection.order_leaves();
}

}  // namespace resolvent::detail::dissection
