#include "factor/direct/analysis/tree/column_borders.hpp"

#include "factor/direct/analysis/launch.hpp"

namespace resolvent::detail::analysis {

void renumber(Backend& backend, const Postorder& postorder, EntryList& lower) {
  const Timed timed(backend, "symbolic sort");
  each_item(backend, lower.size(),
            RenumberEntries{lower.packing, postorder.places.data(), lower.keys.data()});
  lower.sort(backend);
}

Buffer<LocalIndex> column_borders(Backend& backend, const Forest& forest, const EntryList& lower) {
  const Timed timed(backend, "symbolic column counts");
  const AncestorTable ancestors(backend, forest.parents, forest.size);
  const Buffer<Index> marks(backend, forest.size + 1);
  marks.zero();
  each_item(backend, lower.size(),
            MarkPaths{{lower.packing, lower.keys.data(), ancestors.view()}, marks.data()});
  exclusive_scan(backend, marks.data(), forest.size);
  Buffer<LocalIndex> borders(backend, forest.size);
  each_item(backend, forest.size, SumSubtrees{forest.firsts, marks.data(), borders.data()});
  return borders;
}

}  // namespace resolvent::detail::analysis
