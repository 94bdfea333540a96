#include "multigrid/coarsening/aggregation.hpp"

#include "core/algorithms.hpp"
#include "multigrid/coarsening/aggregation_kernels.hpp"
#include "multigrid/column_lengths.hpp"

namespace resolvent::detail {

namespace {

template <class V>
void copy_buffer(Backend& backend, const Buffer<V>& target, const Buffer<V>& source) {
  backend.copy(target.data(), source.data(), {.bytes = source.bytes()}, Direction::on_device);
}

/// Luby's method, at a distance (Bell, Dalton and Olson). Returns the number of roots.
Index choose_roots(Backend& backend, const Pattern& strong, int reach, const Buffer<Standing>& standings) {
  const Buffer<Standing> nearby(backend, strong.rows);
  if (reach > 1) copy_buffer(backend, nearby, standings);
  // A round after the last changes nothing, and costs less than asking after each.
  for (int rounds = 4;; rounds = 2) {
    for (int round = 0; round < rounds; ++round) {
      if (reach == 1) {
        copy_buffer(backend, nearby, standings);
      } else {
        for_each_row(backend, strong,
                     SpreadStandings{strong.columns, standings.data(), nearby.data(), false});
      }
      for_each_row(backend, strong, SpreadStandings{strong.columns, nearby.data(), standings.data(), true});
    }
    const auto totals = reduce(backend, strong.rows, CountStandings{standings.data()});
    if (totals[CountStandings::undecided] == 0) return totals[CountStandings::roots];
  }
}

Buffer<LocalIndex> number_roots(Backend& backend, const Buffer<Standing>& standings) {
  const Index nodes = standings.size();
  const Buffer<Index> roots_before(backend, nodes + 1);
  generate(backend, nodes, roots_before.data(), MarkRoots{standings.data()});
  exclusive_scan(backend, roots_before.data(), nodes);
  Buffer<LocalIndex> numbers(backend, nodes);
  generate(backend, nodes, numbers.data(), NumberRoots{roots_before.data()});
  return numbers;
}

}  // namespace

template <class V>
Couplings::Couplings(const Context& context, const Csr<V>& matrix, const CouplingRule<RealOf<V>>& rule)
    : backend_(backend_of(context)),
      block_(rule.block),
      values_(backend_, matrix.entries),
      graph_{matrix, values_.data()},
      largest_(backend_, matrix.rows / rule.block) {
  const Timed timed(backend_, "gamg strength");
  for_each_row(backend_, matrix, CoupleEntries<V>{matrix, rule.scales, rule.is_signed, values_.data()});
  if (rule.is_dense != nullptr)
    for_each_row(backend_, matrix, DetachDenseNodes{matrix.columns, rule.is_dense, values_.data()});
  if (block_ > 1) sum_blocks(context);
  for_each_row(backend_, graph_, FindLargestCoupling{graph_, largest_.data()});
}

void Couplings::sum_blocks(const Context& context) {
  const Index rows = graph_.rows;
  const Buffer<Index> node_offsets(backend_, rows / block_ + 1);
  const OwnedCsr<float> to_nodes(backend_, graph_.cols, graph_.cols / block_, graph_.cols);
  for_each(backend_, graph_.cols + 1,
           ListNodes{graph_, block_, node_offsets.data(), to_nodes.offsets.data(), to_nodes.columns.data(),
                     to_nodes.values.data()});
  Csr<float> joined_rows = graph_;
  joined_rows.rows = rows / block_;
  joined_rows.offsets = node_offsets.data();
  values_ = of_nodes_.emplace(context, joined_rows, to_nodes.view()).values(joined_rows, to_nodes.view());
  graph_ = {of_nodes_->pattern(), values_.data()};
}

Buffer<float> mark_dense_nodes(Backend& backend, const Pattern& matrix, int block, Index longest_sparse) {
  Buffer<float> marks(backend, matrix.rows);
  const Buffer<int> lengths = column_lengths(backend, matrix, longest_sparse);
  generate(backend, matrix.rows, marks.data(), MarkDenseNodes{matrix, block, longest_sparse, lengths.data()});
  return marks;
}

Aggregates aggregate(const Couplings& couplings, double threshold, int reach) {
  Backend& backend = couplings.backend();
  const Timed timed(backend, "gamg aggregation");
  const Csr<float>& graph = couplings.graph();
  const Buffer<LocalIndex> neighbours(backend, graph.entries);
  const Buffer<Standing> standings(backend, graph.rows);
  for_each_row(backend, graph,
               KeepStrongEdges{graph, couplings.largest(), static_cast<float>(threshold * threshold),
                               neighbours.data(), standings.data()});
  Pattern strong = graph;
  strong.columns = neighbours.data();

  Aggregates aggregates{choose_roots(backend, strong, reach, standings), number_roots(backend, standings)};
  const Buffer<LocalIndex> before(backend, graph.rows);
  for (int step = 0; step < reach; ++step) {
    copy_buffer(backend, before, aggregates.of_node);
    for_each_row(backend, strong,
                 JoinAggregates{strong.columns, graph.values, before.data(), aggregates.of_node.data()});
  }
  return aggregates;
}

#define RV_INSTANTIATE(V) \
  template Couplings::Couplings(const Context&, const Csr<V>&, const CouplingRule<RealOf<V>>&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
