#include "operator/edge_mesh.hpp"

#include <fmt/core.h>

#include "core/launch.hpp"
#include "operator/edge_mesh_kernels.hpp"
#include "resolvent/exchange.hpp"
#include "sparse/blocks.hpp"

namespace resolvent::detail {

namespace {

constexpr const char* sets_gradient = "set_discrete_gradient";

template <class T>
const SparseMatrix<T>& fitting_gradient(const RowLayout& unknowns, const SparseMatrix<T>& gradient,
                                        const DenseMatrix<T>& coordinates) {
  require_same_context(sets_gradient, unknowns.context(), gradient.context());
  require_same_context(sets_gradient, unknowns.context(), coordinates.context());
  require_size(sets_gradient, "the number of rows of the gradient", gradient.rows(), unknowns.rows());
  require_layout(sets_gradient, "the gradient", gradient.row_layout(), unknowns);
  if (coordinates.rows() != gradient.cols() || coordinates.cols() < 2 || coordinates.cols() > 3) {
    throw InputError(
        fmt::format("{}: the coordinates are {} × {}, but need a row for each of the gradient's {} columns, "
                    "and 2 or 3 columns",
                    sets_gradient, coordinates.rows(), coordinates.cols(), gradient.cols()));
  }
  return gradient;
}

}  // namespace

template <class V>
EdgeMesh<V>::EdgeMesh(const RowLayout& unknowns, const SparseMatrix<T>& given_gradient,
                      const DenseMatrix<T>& coordinates)
    : gradient(fitting_gradient(unknowns, given_gradient, coordinates).duplicate()),
      edge_vectors(unknowns, coordinates.cols()) {
  const Blocks<T> blocks = blocks_of(gradient);
  const Index edges = unknowns.local_rows();
  const GradientRows<V> rows{
      blocks.local->csr(blocks.local->read_values()),
      blocks.off_rank ? blocks.off_rank->csr(blocks.off_rank->read_values()) : Csr<V>{}};
  const FirstIndex malformed = blocks.ranks().total(
      reduce(blocks.backend(), edges, FindMalformedEdge<V>{rows}).counted_from(unknowns.first_row()));
  if (malformed.found()) {
    throw InputError(
        fmt::format("{}: row {} of the gradient, counted from 0, is not the difference between two vertices, "
                    "as it is for edge elements of the lowest order",
                    sets_gradient, malformed.index));
  }

  gradient.multiply(redistribute(coordinates, gradient.column_layout()), edge_vectors);
  const auto vectors = edge_vectors.device_modify();
  const auto totals = blocks.ranks().total(
      reduce(blocks.backend(), edges,
             CleanEdgeVectors<V>{rows, reinterpret_cast<V*>(vectors.data()), edges, axes()}));
  if (totals[CleanEdgeVectors<V>::not_finite] > 0)
    throw InputError(fmt::format("{}: a coordinate is not finite", sets_gradient));
  if (totals[CleanEdgeVectors<V>::usable] == 0 && unknowns.rows() > 0)
    throw InputError(fmt::format("{}: no edge joins two vertices with different coordinates", sets_gradient));
}

#define RV_INSTANTIATE(V) template struct EdgeMesh<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
