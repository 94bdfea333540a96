#include <Eigen/OrderingMethods>

#include "ordering/graph.hpp"
#include "ordering/orderings.hpp"
#include "ordering/refusals.hpp"

namespace resolvent::detail::host {
namespace {

// With 64-bit indices, neither the work space nor the hash of a long column can overflow.
using Structure = Eigen::SparseMatrix<char, Eigen::ColMajor, Index>;
using Permutation = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, Index>;

/// Each row of the pattern becomes a column.
Structure as_columns(PatternView pattern) {
  Structure structure(pattern.rows(), pattern.rows());
  structure.resizeNonZeros(std::ssize(pattern.columns));
  std::ranges::copy(pattern.offsets, structure.outerIndexPtr());
  std::ranges::copy(pattern.columns, structure.innerIndexPtr());
  return structure;
}

Order indices_of(const Permutation& permutation) {
  return {permutation.indices().begin(), permutation.indices().end()};
}

}  // namespace

Order approximate_minimum_degree(PatternView graph) {
  if (graph.rows() == 0) return {};
  return within_memory("AMD", graph, [&] {
    // AMDOrdering would add the transpose again, and read values.
    Structure structure = as_columns(graph);
    Permutation order;
    Eigen::internal::minimum_degree_ordering(structure, order);
    return indices_of(order);
  });
}

}  // namespace resolvent::detail::host
