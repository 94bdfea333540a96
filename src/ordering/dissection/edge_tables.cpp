#include "ordering/dissection/edge_tables.hpp"

#include "core/algorithms.hpp"

namespace resolvent::detail::dissection {

EdgeTables::EdgeTables(Backend& backend, LocalIndex rows, Index slots)
    : backend_(backend),
      graph_(backend, rows),
      offsets_(backend, Index{rows} + 1),
      slots_(zeros<EdgeSlot>(backend, slots)) {
  graph_.offsets.zero();
  graph_.weights.zero();
}

Graph EdgeTables::finish() && {
  const LocalIndex rows = graph_.size();
  const auto filled = zeros<int>(backend_, rows);
  exclusive_scan(backend_, graph_.offsets.data(), rows);
  const Index edges = read_back(backend_, graph_.offsets.data() + rows);
  graph_.neighbours = {backend_, edges};
  graph_.edge_weights = {backend_, edges};
  fold_rows(backend_, {.size = rows, .edges = slots_.size(), .offsets = offsets_.data()},
            EmptyTables{slots_.data(), graph_.offsets.data(), filled.data(), graph_.neighbours.data(),
                        graph_.edge_weights.data()});
  return std::move(graph_);
}

}  // namespace resolvent::detail::dissection
