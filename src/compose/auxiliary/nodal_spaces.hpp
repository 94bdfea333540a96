#pragma once

// The auxiliary spaces of edge elements, on the mesh's vertices: the potentials, which G takes to gradients,
// and each component of a vector field, which Πₖ interpolates. With P = [G Π₁ Π₂ Π₃], the matrix on them is
// the diagonal blocks of PᴴAP. They are kept as one matrix, so that one multigrid cycle serves them all.
//
// Where α jumps, as from air to iron, a field can be a gradient in the air and end within a thin layer of the
// iron. It costs little energy, but its parts in those spaces cost much. So there is then one more space: the
// cut potentials, whose gradients leave out the edges that lead into the iron.

#include <optional>

#include "compose/auxiliary/ams_kernels.hpp"
#include "compose/auxiliary/tiled_matrix.hpp"
#include "operator/edge_mesh.hpp"
#include "resolvent/sparse_operations.hpp"

namespace resolvent::detail {

template <class T>
class NodalSpaces {
 public:
  using V = Native<T>;

  /// Analyses the patterns, and takes up A's values. The measures have a column for each of EdgeMeasures'
  /// members. The mesh must outlive it. Collective, like refresh().
  /// With a mirror, matrix() equals its transpose or its adjoint exactly.
  NodalSpaces(const EdgeMesh<V>& mesh, const SparseMatrix<T>& a, const DenseMatrix<T>& measures, Form mirror);

  /// For new values of A.
  void refresh(const DenseMatrix<T>& measures);

  SparseMatrix<T>& prolongator() { return prolongator_.whole(); }
  /// Pᴴ, but for a factor on each space.
  SparseMatrix<T>& restrictor() { return restrictor_.whole(); }
  /// An unknown that takes no part has a row and a column of the identity, and none in P.
  SparseMatrix<T>& matrix() { return matrix_.whole(); }
  /// How many take part, on all ranks.
  Index unknowns() const { return unknowns_; }
  /// Whether A annihilates the gradient of some vertex's potential, since nothing around that conducts.
  bool has_insulator() const { return has_insulator_; }
  /// If a refresh adds the cut potentials, the three matrices above are new ones.
  int count() const { return mesh_.axes() + (has_cut_potentials_ ? 2 : 1); }

 private:
  static Vector<T> fixed_edges(const DenseMatrix<T>& measures) {
    return measures.column(EdgeMeasures<V>::column_of_fixed);
  }
  void fill(SparseMatrix<T>& map, EdgeMap kind, const Vector<T>& left_out, int axis = 0) const;
  SparseMatrix<T> free_gradient(const DenseMatrix<T>& measures) const;
  void set_tiles(int space);
  void complete(const DenseMatrix<T>& measures);
  void add_cut_potentials();
  DenseMatrix<T> sum_around_vertices(const DenseMatrix<T>& measures);
  Buffer<V> set_cut_potentials(const DenseMatrix<T>& measures, DenseMatrix<T>& around);
  Index choose_unknowns(DenseMatrix<T>& around, const V* beyond_cuts);

  const EdgeMesh<V>& mesh_;
  // All spaces have the gradient's pattern, so they take turns in one analysis of the products.
  SparseMatrix<T> map_;
  DerivedMatrix<T> adjoint_map_;
  DerivedMatrix<T> galerkin_;
  bool has_cut_potentials_ = false;
  TiledMatrix<T> prolongator_;
  TiledMatrix<T> restrictor_;
  TiledMatrix<T> matrix_;
  Index unknowns_ = 0;
  bool has_insulator_ = false;
};

}  // namespace resolvent::detail
