#include "factor/direct/analysis/tree/postorder.hpp"

#include "factor/direct/analysis/launch.hpp"

namespace resolvent::detail::analysis {

Families::Families(Backend& backend, const LocalIndex* parents_of_nodes, Index nodes)
    : parents(backend, nodes), children(backend, nodes) {
  each_item(backend, nodes, KeyByParent{parents_of_nodes, nodes, parents.data(), children.data()});
  sort_by_key(backend, parents.data(), children.data(), nodes, nodes + 1);
}

Postorder::Postorder(Backend& backend, const Buffer<LocalIndex>& given_parents)
    : places(backend, given_parents.size()), parents(backend, places.size()), firsts(backend, places.size()) {
  const Timed timed(backend, "symbolic postorder");
  const Index n = places.size();
  const Families families(backend, given_parents.data(), n);
  Buffer<Stretch> tour(backend, 2 * n);
  Buffer<Stretch> joined(backend, 2 * n);
  each_item(backend, n, TourAsLeaf{tour.data()});
  each_item(backend, n, TourFamilies{n, families.parents.data(), families.children.data(), tour.data()});
  for (Index length = 1; length < tour.size(); length *= JoinStretches::at_once) {
    each_item(backend, tour.size(), JoinStretches{tour.data(), joined.data()});
    std::swap(tour, joined);
  }
  each_item(backend, n, NumberByTour{tour.data(), given_parents.data(), places.data(), forest()});
}

}  // namespace resolvent::detail::analysis
