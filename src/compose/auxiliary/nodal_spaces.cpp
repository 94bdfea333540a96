#include "compose/auxiliary/nodal_spaces.hpp"

#include "compose/auxiliary/auxiliary_solver.hpp"
#include "sparse/blocks.hpp"

namespace resolvent::detail {

namespace {

/// The product's pattern lacks the diagonal at a vertex that no edge has.
template <class T>
DerivedMatrix<T> with_whole_diagonal(const DerivedMatrix<T>& product) {
  return add<T>(1, product, 1, SparseMatrix<T>::from_diagonal(product.output_vector()));
}

/// The curl cancels in GᴴAG, so its rounding errors can be a large share of what is left, and differ between
/// the triangles.
template <class T>
DerivedMatrix<T> mean_with_mirror(DerivedMatrix<T> product, Form mirror) {
  if (mirror == Form::plain) return product;
  return add<T>(0.5, product, 0.5, mirror == Form::adjoint ? adjoint(product) : transpose(product));
}

}  // namespace

template <class T>
NodalSpaces<T>::NodalSpaces(const EdgeMesh<V>& mesh, const SparseMatrix<T>& a, const DenseMatrix<T>& measures,
                            Form mirror)
    : mesh_(mesh),
      map_(free_gradient(measures)),
      adjoint_map_(adjoint(map_)),
      galerkin_(with_whole_diagonal(mean_with_mirror(multiply(adjoint_map_, multiply(a, map_)), mirror))),
      prolongator_(map_, count(), Tiling::side_by_side),
      restrictor_(adjoint_map_, count(), Tiling::stacked),
      matrix_(galerkin_, count(), Tiling::diagonal) {
  complete(measures);
}

template <class T>
void NodalSpaces<T>::refresh(const DenseMatrix<T>& measures) {
  fill(map_, EdgeMap::gradient, measures);
  galerkin_.refresh();
  complete(measures);
}

template <class T>
void NodalSpaces<T>::fill(SparseMatrix<T>& map, EdgeMap kind, const DenseMatrix<T>& measures,
                          int axis) const {
  const auto fixed = measures.column(1).device_read();
  const auto extents = mesh_.edge_vectors.column(axis).device_read();
  const auto fill_block = [&](const SparseStorage<T>& gradient, SparseStorage<T>& block) {
    for_each(gradient.backend(), gradient.rows(),
             FillEdgeMap<V>{kind, gradient.csr(gradient.read_values()), native_data(fixed),
                            native_data(extents), native_data(block.values().device_overwrite())});
  };
  const Blocks<T> from = blocks_of(mesh_.gradient);
  const Blocks<T> to = blocks_of(map);
  fill_block(*from.local, *to.local);
  if (from.off_rank) fill_block(*from.off_rank, *to.off_rank);
}

template <class T>
SparseMatrix<T> NodalSpaces<T>::free_gradient(const DenseMatrix<T>& measures) const {
  SparseMatrix<T> map = mesh_.gradient.duplicate();
  fill(map, EdgeMap::gradient, measures);
  return map;
}

template <class T>
void NodalSpaces<T>::set_tiles(int space) {
  prolongator_.set_tile(space, map_);
  restrictor_.set_tile(space, adjoint_map_);
  matrix_.set_tile(space, galerkin_);
}

/// The products hold the gradient's values.
template <class T>
void NodalSpaces<T>::complete(const DenseMatrix<T>& measures) {
  set_tiles(0);
  for (int axis = 0; axis < mesh_.axes(); ++axis) {
    fill(map_, EdgeMap::interpolation, measures, axis);
    galerkin_.refresh();
    set_tiles(axis + 1);
  }
  choose_unknowns(measures);
}

template <class T>
void NodalSpaces<T>::choose_unknowns(const DenseMatrix<T>& measures) {
  const RowLayout vertices = adjoint_map_.row_layout();
  fill(map_, EdgeMap::squares, measures);
  adjoint_map_.refresh();
  DenseMatrix<T> around(vertices, measures.cols());
  adjoint_map_.multiply(measures, around);

  using Choose = ChooseNodalUnknowns<V>;
  Vector<T> diagonal = matrix().diagonal();
  Vector<T> kept = matrix().output_vector();
  const auto choose = [&](bool has_insulator) {
    const auto sums = around.device_modify();
    const Index own = vertices.local_rows();
    const auto totals = reduce(backend_of(vertices.context()), count() * own,
                               Choose{has_insulator,
                                      own,
                                      {native_data(sums), native_data(sums) + own},
                                      native_data(diagonal.device_modify()),
                                      native_data(kept.device_overwrite())});
    return ranks_of(vertices.context()).total(totals);
  };
  const auto totals = choose(false);
  unknowns_ = totals[Choose::in_use];
  has_insulator_ = totals[Choose::insulated] > 0;
  if (has_insulator_) {
    diagonal.copy_from(matrix().diagonal());
    choose(true);
  }
  prolongator().scale_columns(kept);
  restrictor().scale_rows(kept);
  matrix().scale_rows(kept);
  matrix().scale_columns(kept);
  matrix().set_diagonal(diagonal);
}

#define RV_INSTANTIATE(T) template class NodalSpaces<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
