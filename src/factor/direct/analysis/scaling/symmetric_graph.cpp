#include "factor/direct/analysis/scaling/symmetric_graph.hpp"

#include "resolvent/error.hpp"
#include "sparse/pattern/patterns.hpp"

namespace resolvent::detail::analysis {

SymmetricGraph::SymmetricGraph(Backend& backend, const Pattern& matrix) : matrix_(matrix) {
  const Timed timed(backend, "scaling graph");
  tiled_.emplace(backend, matrix);
  if (!is_sorted(backend, matrix)) sort_matrix(backend);
  const Index lacking = find_mirrors(backend);
  if (lacking == 0) return;
  add_lacking(backend, lacking);
  find_mirrors(backend);
}

Index SymmetricGraph::find_mirrors(Backend& backend) {
  const Entries& pattern = tiled_->view();
  mirror_places_ = Buffer<LocalIndex>(backend, pattern.entries);
  each_item(backend, pattern.entries, Fill{mirror_places_.data(), FindMirrors::no_place});
  const auto counts = sum_of_entries(backend, pattern, FindMirrors{pattern, mirror_places_.data()});
  return pattern.entries - counts[FindMirrors::with_mirror] + pattern.rows - counts[FindMirrors::on_diagonal];
}

void SymmetricGraph::add_lacking(Backend& backend, Index count) {
  if (count > std::numeric_limits<int>::max())
    throw OutOfMemoryError("the matrix is too large to factor: over 2³¹ of its entries have no mirror image");
  const Index n = matrix_.rows;
  const EntryList lacking{{n, n}, {backend, count}};
  const Buffer<int> listed(backend, 1);
  listed.zero();
  const LackingList list{matrix_, lacking.packing, lacking.keys.data(), listed.data()};
  each_entry(backend, tiled_->view(), ListLackingMirrors{list, mirror_places_.data()});
  each_item(backend, n, ListLackingDiagonals{list});
  lacking.sort(backend);

  offsets_ = Buffer<Index>(backend, n + 1);
  columns_ = Buffer<LocalIndex>(backend, matrix_.entries + count);
  const Merge merge{matrix_, lacking.packing, lacking.keys.data(), count, offsets_.data(), columns_.data()};
  each_item(backend, std::max(n + 1, count), MergeOffsetsAndKeys{merge});
  each_entry(backend, tiled_->view(), MergeEntries{merge});
  tiled_.emplace(backend, Pattern{n, n, columns_.size(), offsets_.data(), columns_.data()});
}

void SymmetricGraph::sort_matrix(Backend& backend) {
  const Index n = matrix_.rows;
  const Index given = matrix_.entries;
  const Index count = given + n;
  const EntryKeys packing(n, n);
  const Buffer<Index> keys(backend, count);
  origins_ = Buffer<Index>(backend, count);
  each_entry(backend, tiled_->view(), ListEntryKeys{matrix_, packing, keys.data(), origins_.data()});
  each_item(backend, n, ListDiagonalKeys{packing, keys.data() + given, origins_.data() + given});
  sort_by_key(backend, keys.data(), origins_.data(), count, packing.limit());

  const Buffer<Index> positions(backend, count + 1);
  each_item(backend, count, MarkDistinct{keys.data(), positions.data()});
  exclusive_scan(backend, positions.data(), count);
  sorted_offsets_ = Buffer<Index>(backend, n + 1);
  sorted_columns_ = Buffer<LocalIndex>(backend, read_back(backend, positions.data() + count));
  starts_ = Buffer<Index>(backend, sorted_columns_.size() + 1);
  each_item(backend, count + 1,
            ListDistinct{packing, n, count, keys.data(), positions.data(), sorted_offsets_.data(),
                         sorted_columns_.data(), starts_.data()});
  matrix_ = {n, n, sorted_columns_.size(), sorted_offsets_.data(), sorted_columns_.data()};
  tiled_.emplace(backend, matrix_);
}

}  // namespace resolvent::detail::analysis
