#include "factor/direct/analysis/tree/common_ancestors.hpp"

#include "factor/direct/analysis/launch.hpp"

namespace resolvent::detail::analysis {

AncestorTable::AncestorTable(Backend& backend, const LocalIndex* parents, Index nodes)
    : maxima_(backend, nodes / (CommonAncestors::block - 1)), view_{nodes, parents, maxima_.data()} {
  const LocalIndex* level = parents;
  LocalIndex* above = maxima_.data();
  for (Index size = nodes / CommonAncestors::block; size > 0; size /= CommonAncestors::block) {
    each_item(backend, size, FindBlockMaxima{level, above});
    level = above;
    above += size;
  }
}

}  // namespace resolvent::detail::analysis
