#include "factor/direct/analysis/tree/siblings.hpp"

#include "factor/direct/analysis/launch.hpp"

namespace resolvent::detail::analysis {

bool adopt_siblings(Backend& backend, const Forest& forest, const LocalIndex* borders) {
  const Timed timed(backend, "symbolic siblings");
  const Families families(backend, forest.parents, forest.size);
  const Buffer<Index> borders_before(backend, forest.size + 1);
  each_item(backend, forest.size,
            ListSiblingBorders{families.children.data(), borders, borders_before.data()});
  exclusive_scan(backend, borders_before.data(), forest.size);
  return sum_of_items(backend, forest.size,
                      AdoptSiblings{forest, borders, families.parents.data(), families.children.data(),
                                    borders_before.data()}) > 0;
}

}  // namespace resolvent::detail::analysis
