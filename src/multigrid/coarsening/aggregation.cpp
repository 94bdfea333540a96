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

void spread_standings(Backend& backend, const Pattern& strong, const float* largest,
                      const Buffer<Standing>& seen, const Buffer<Standing>& results, bool decides) {
  int lane_bits = 0;
  while (backend.is_accelerator() && lane_bits < warp_bits &&
         strong.rows * SpreadStandings::batch << lane_bits < strong.entries)
    ++lane_bits;
  const Index threads = Index{backend.max_teams()} * gpu_team_size;
  const auto steps =
      static_cast<int>(std::clamp<Index>(strong.rows / threads, 1, SpreadStandings::most_steps));
  for_each_warp(backend, ceil_div(strong.slices(), steps),
                SpreadStandings{strong, largest, lane_bits, steps, seen.data(), results.data(), decides});
}

/// Luby's method, at a distance (Bell, Dalton and Olson). Returns the number of roots.
Index choose_roots(Backend& backend, const Pattern& strong, const float* largest, int reach,
                   const Buffer<Standing>& standings) {
  const Buffer<Standing> nearby(backend, strong.rows);
  if (reach > 1) copy_buffer(backend, nearby, standings);
  // A round after the last changes nothing. Where it takes less time than a wait, more go by between waits.
  // At a distance of 2 the search takes 10 to 14 rounds.
  const Index nodes_at_once = Index{backend.max_teams()} * gpu_team_size * SpreadStandings::most_steps;
  const bool is_brief = backend.is_accelerator() && strong.rows < nodes_at_once;
  const int first_rounds = is_brief && reach > 1 ? 10 : 4;
  const int later_rounds = is_brief ? 4 : 2;
  for (int rounds = first_rounds;; rounds = later_rounds) {
    for (int round = 0; round < rounds; ++round) {
      if (reach == 1) {
        copy_buffer(backend, nearby, standings);
      } else {
        spread_standings(backend, strong, largest, standings, nearby, false);
      }
      spread_standings(backend, strong, largest, nearby, standings, true);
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
    : backend_(backend_of(context)), block_(rule.block), largest_(backend_, matrix.rows / rule.block) {
  const Timed timed(backend_, "gamg strength");
  if (block_ > 1) of_blocks_ = BlockGraph::of(backend_, matrix, {block_, block_});
  const Pattern pattern = of_blocks_ ? of_blocks_->pattern : Pattern(matrix);
  values_ = Buffer<float>(backend_, pattern.entries);
  graph_ = {pattern, values_.data()};
  if (of_blocks_) {
    for_each_row(backend_, pattern,
                 CoupleBlocks<V>{pattern, block_, matrix.values, rule.scales, values_.data()});
  } else {
    for_each_row(backend_, matrix, CoupleEntries<V>{matrix, rule.scales, rule.is_signed, values_.data()});
  }
  if (rule.is_dense != nullptr) {
    for_each_row(backend_, pattern,
                 DetachDenseNodes{pattern.columns, rule.is_dense, of_blocks_ ? block_ : 1, values_.data()});
  }
  if (block_ > 1 && !of_blocks_) {
    values_ = of_nodes_.emplace(context, matrix, block_).values(values_.data());
    graph_ = {of_nodes_->pattern(), values_.data()};
  }
  for_each_row_in_pieces(backend_, graph_, FindLargestCoupling{graph_, largest_.data()});
}

NodeSums::NodeSums(const Context& context, const Pattern& matrix, int block)
    : node_offsets_(backend_of(context), matrix.rows / block + 1),
      joined_rows_{matrix.rows / block, matrix.cols, matrix.entries, node_offsets_.data(), matrix.columns},
      to_nodes_(backend_of(context), matrix.cols, matrix.cols / block, matrix.cols) {
  for_each(backend_of(context), matrix.cols + 1,
           ListNodes{matrix, block, node_offsets_.data(), to_nodes_.offsets.data(), to_nodes_.columns.data(),
                     to_nodes_.values.data()});
  product_.emplace(context, joined_rows_, to_nodes_.view());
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

  Aggregates aggregates{choose_roots(backend, strong, couplings.largest(), reach, standings),
                        number_roots(backend, standings)};
  const Buffer<LocalIndex> before(backend, graph.rows);
  for (int step = 0; step < reach; ++step) {
    copy_buffer(backend, before, aggregates.of_node);
    for_each_row_in_pieces(
        backend, strong,
        JoinAggregates{strong.columns, graph.values, before.data(), aggregates.of_node.data()});
  }
  return aggregates;
}

#define RV_INSTANTIATE(V) \
  template Couplings::Couplings(const Context&, const Csr<V>&, const CouplingRule<RealOf<V>>&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
