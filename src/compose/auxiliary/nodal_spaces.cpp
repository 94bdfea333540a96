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
  fill(map_, EdgeMap::gradient, fixed_edges(measures));
  galerkin_.refresh();
  complete(measures);
}

template <class T>
void NodalSpaces<T>::fill(SparseMatrix<T>& map, EdgeMap kind, const Vector<T>& left_out, int axis) const {
  const auto marks = left_out.device_read();
  const auto extents = mesh_.edge_vectors.column(axis).device_read();
  const auto fill_block = [&](const SparseStorage<T>& gradient, SparseStorage<T>& block) {
    for_each(gradient.backend(), gradient.rows(),
             FillEdgeMap<V>{kind, gradient.csr(gradient.read_values()), native_data(marks),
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
  fill(map, EdgeMap::gradient, fixed_edges(measures));
  return map;
}

/// Away from the jumps, the cut potentials repeat the others. So each of the two gives half its correction.
template <class T>
void NodalSpaces<T>::set_tiles(int space) {
  restrictor_.set_tile(space, adjoint_map_);
  matrix_.set_tile(space, galerkin_);
  if (has_cut_potentials_ && (space == 0 || space == count() - 1)) map_.scale(0.5);
  prolongator_.set_tile(space, map_);
}

/// The products hold the gradient's values.
template <class T>
void NodalSpaces<T>::complete(const DenseMatrix<T>& measures) {
  set_tiles(0);
  for (int axis = 0; axis < mesh_.axes(); ++axis) {
    fill(map_, EdgeMap::interpolation, fixed_edges(measures), axis);
    galerkin_.refresh();
    set_tiles(axis + 1);
  }
  DenseMatrix<T> around = sum_around_vertices(measures);
  const Buffer<V> beyond_cuts = has_cut_potentials_ ? set_cut_potentials(measures, around) : Buffer<V>();
  // A few slivers make no surface.
  const auto on_a_jump = static_cast<double>(choose_unknowns(around, beyond_cuts.data()));
  const double least_surface = std::sqrt(static_cast<double>(around.rows())) / 4;
  if (!has_cut_potentials_ && on_a_jump > least_surface) {
    add_cut_potentials();
    refresh(measures);
  }
}

template <class T>
void NodalSpaces<T>::add_cut_potentials() {
  has_cut_potentials_ = true;
  prolongator_ = {map_, count(), Tiling::side_by_side};
  restrictor_ = {adjoint_map_, count(), Tiling::stacked};
  matrix_ = {galerkin_, count(), Tiling::diagonal};
}

/// It leaves |G|² in the map.
template <class T>
DenseMatrix<T> NodalSpaces<T>::sum_around_vertices(const DenseMatrix<T>& measures) {
  fill(map_, EdgeMap::squares, fixed_edges(measures));
  adjoint_map_.refresh();
  DenseMatrix<T> around(adjoint_map_.row_layout(), measures.cols());
  adjoint_map_.multiply(measures, around);
  return around;
}

/// The map holds |G|². Returns the marks of MarkBeyondCuts.
template <class T>
auto NodalSpaces<T>::set_cut_potentials(const DenseMatrix<T>& measures, DenseMatrix<T>& around) -> Buffer<V> {
  Backend& backend = backend_of(map_.context());
  const Index vertices = map_.column_layout().local_rows();
  const Index edges = map_.row_layout().local_rows();
  DenseMatrix<T> means(map_.column_layout(), 2);
  {
    const auto sums = around.device_modify();
    const auto out = means.device_overwrite();
    for_each(backend, vertices,
             AverageNorms<V>{EdgeMeasures<V>::in(native_data(sums), vertices), native_data(out),
                             native_data(out) + vertices});
  }
  DenseMatrix<T> at_ends(map_.row_layout(), 2);
  map_.multiply(means, at_ends);
  Vector<T> left_out = map_.output_vector();
  {
    const auto own = measures.device_read();
    const auto ends = at_ends.device_modify();
    for_each(
        backend, edges,
        CutEdges<V>{native_data(own), native_data(own) + EdgeMeasures<V>::column_of_fixed * edges,
                    native_data(ends), native_data(ends) + edges, native_data(left_out.device_overwrite())});
  }
  DenseMatrix<T> cuts(map_.column_layout(), 2);
  adjoint_map_.multiply(at_ends, cuts);
  fill(map_, EdgeMap::gradient, left_out);
  galerkin_.refresh();
  set_tiles(count() - 1);

  Buffer<V> marks(backend, vertices);
  const auto sums = cuts.device_read();
  generate(
      backend, vertices, marks.data(),
      MarkBeyondCuts<V>{native_data(means.device_read()), native_data(sums), native_data(sums) + vertices});
  return marks;
}

/// Returns how many vertices lie on a jump in the coefficients.
template <class T>
Index NodalSpaces<T>::choose_unknowns(DenseMatrix<T>& around, const V* beyond_cuts) {
  const RowLayout vertices = adjoint_map_.row_layout();
  using Choose = ChooseNodalUnknowns<V>;
  Vector<T> diagonal = matrix().diagonal();
  Vector<T> kept = matrix().output_vector();
  const auto choose = [&](bool has_insulator) {
    const auto sums = around.device_modify();
    const Index own = vertices.local_rows();
    const auto totals = reduce(
        backend_of(vertices.context()), count() * own,
        Choose{has_insulator, own, (mesh_.axes() + 1) * own, EdgeMeasures<V>::in(native_data(sums), own),
               beyond_cuts, native_data(diagonal.device_modify()), native_data(kept.device_overwrite())});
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
  return totals[Choose::on_a_jump];
}

#define RV_INSTANTIATE(T) template class NodalSpaces<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
