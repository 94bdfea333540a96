#include "ordering/dissection/components.hpp"

namespace resolvent::detail::dissection {

Buffer<LocalIndex> find_components(Backend& backend, const GraphView& graph, const bool* is_removed) {
  const Buffer<LocalIndex> parents(backend, graph.size);
  Buffer<LocalIndex> roots(backend, graph.size);
  const FindRoots find_roots{is_removed, parents.data(), roots.data()};
  fold_rows(backend, graph, HookToLeastNeighbours{graph, is_removed, parents.data()});
  each(backend, graph.size, find_roots);
  fold_rows(backend, graph, UniteTrees{graph, roots.data(), parents.data()});
  each(backend, graph.size, find_roots);
  return roots;
}

}  // namespace resolvent::detail::dissection
