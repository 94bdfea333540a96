#pragma once

#include <deque>
#include <string>

#include "multigrid/coarsening/coarsening.hpp"
#include "multigrid/coarsest.hpp"
#include "multigrid/cycle.hpp"
#include "multigrid/features.hpp"
#include "multigrid/product/adjoint_level_matrix.hpp"
#include "multigrid/smoothing/smoother.hpp"

namespace resolvent::detail {

/// The levels under a matrix that the scaling gives a diagonal of about 1.
/// Matrices are in joined form, and all calls but describe() are collective.
template <class V, class L>
class Hierarchy {
 public:
  /// With `gives_up_if_faint`, a build or refresh ends at the first level that L cannot resolve. With
  /// `hands_over`, for which L must be V, the coarsest level is left to another solver.
  Hierarchy(Context context, const MultigridOptions& options, const LevelScaling<L>& scaling,
            bool gives_up_if_faint, bool hands_over)
      : context_(std::move(context)),
        options_(options),
        scaling_(scaling),
        gives_up_if_faint_(gives_up_if_faint),
        hands_over_(hands_over) {}

  /// It refers to the matrix's pattern and plan from then on. Unless the result is `enough`, the hierarchy is
  /// of no use. Blocks.
  Resolution build(const Csr<V>& matrix, const HaloPlan& plan, NearNullSpace<L> near_null_space,
                   const MatrixFeatures& features);
  /// For new values. No array that a cycle uses moves. False if they need a new hierarchy. Blocks.
  bool refresh(const Csr<V>& matrix);

  /// Makes room for cycles on up to so many columns, and brings what an adjoint one needs up to date.
  void reserve(int columns, Orientation orientation);
  CoarsestLevel<V> handed_over() const {
    const Level& last = levels_.back();
    const Csr<V> matrix{last.matrix().csr(), last.handed_values.data()};
    return {matrix, last.block, {handed_vectors_.data(), matrix.rows, handed_count_}};
  }

  /// An update with this and no product begins a cycle: it takes b, and makes the first smoothing step.
  Update<L> entry(int columns) const { return start_of(levels_.front(), columns); }
  /// The rest of a V-cycle. Returns x.
  Columns<const L> cycle(const CycleVariant<V>& variant, int columns, StopFlags stopped) const {
    return cycle_from(0, variant, columns, stopped);
  }
  int launches() const;

  std::string describe() const;

 private:
  /// A level's matrix as the cycle applies it.
  struct Rounded {
    Rounded(const HaloPlan& plan, const Pattern& pattern, int block, bool is_brief)
        : values(plan.backend(), pattern.entries),
          matrix(plan, {pattern, values.data()}, {block, block}, is_brief) {}

    Buffer<L> values;
    LevelMatrix<L> matrix;
  };

  /// What takes the place of each of a level's matrices in the adjoint cycle.
  struct Adjoints {
    std::optional<AdjointLevelMatrix<L>> matrix;
    std::optional<AdjointLevelMatrix<L>> prolongator;
    std::optional<AdjointLevelMatrix<L>> restrictor;
  };

  struct Level {
    Level(const HaloPlan& level_plan, const LevelScaling<L>& level_scaling)
        : plan(level_plan),
          scaling(level_scaling),
          weights(plan.backend(), plan.ghosts().own(), least_row_norm<V, L>) {}

    const RowLayout& layout() const { return plan.ghosts().layout; }
    const LevelMatrix<L>& matrix() const { return rounded->matrix; }
    bool is_smoothed() const { return !inverse && !is_handed_over && !is_gathered; }

    const HaloPlan& plan;
    LevelScaling<L> scaling;
    std::optional<Rounded> rounded;
    SmootherWeights<L> weights;
    int block = 1;
    Index entries = 0;  ///< Of all ranks.
    Buffer<RealOf<L>> scales;
    Extended<RealOf<L>> column_scales;
    bool is_gathered = false;  ///< Its transfer only moves it to fewer ranks, so it is not smoothed.
    std::optional<Transfer<V, L>> transfer;
    std::optional<CoarsestInverse<V, L>> inverse;
    bool is_handed_over = false;
    Buffer<V> handed_values;
    std::unique_ptr<Adjoints> adjoints;
    Buffer<L> vectors;  ///< b, and two for x to alternate between.
    Index stride = 0;   ///< With room for the ghosts of any product.
  };

  Backend& backend() const { return backend_of(context_); }
  void round_values(Level& level, const Csr<V>& exact, bool is_brief = false) const;
  void choose_defaults(const Level& finest, const MatrixFeatures& features);
  Resolution set_solver(Level& level, const Csr<V>& exact) const;
  void hand_over(Level& level, const Csr<V>& exact, const NearNullSpace<L>& near_null_space);
  NearNullSpace<L> gather(Level& level, const NearNullSpace<L>& near_null_space,
                          const RowLayout& fewer) const;
  std::optional<NearNullSpace<L>> coarsen(Level& level, const NearNullSpace<L>& near_null_space) const;

  void reserve_vectors(int columns);
  Columns<L> vector(const Level& level, int which, int columns) const;
  Update<L> start_of(const Level& level, int columns) const;
  Columns<L> cycle_from(std::size_t depth, const CycleVariant<V>& variant, int columns,
                        StopFlags stopped) const;

  Context context_;
  MultigridOptions options_;
  LevelScaling<L> scaling_;
  bool gives_up_if_faint_;
  bool hands_over_;
  bool is_hermitian_ = true;
  bool pins_null_vectors_ = false;
  std::unique_ptr<Coarsening<L>> coarsening_;
  std::vector<double> step_lengths_;
  int columns_ = 0;
  std::deque<Level> levels_;
  Buffer<V> handed_vectors_;  // The near-null space of the level that is handed over.
  int handed_count_ = 0;
};

}  // namespace resolvent::detail
