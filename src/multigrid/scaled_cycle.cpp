#include "multigrid/scaled_cycle.hpp"

#include <fmt/core.h>

#include <utility>

#include "multigrid/column_lengths.hpp"
#include "multigrid/features_kernels.hpp"
#include "multigrid/hierarchy.hpp"
#include "multigrid/scaling_kernels.hpp"
#include "sparse/diagonal.hpp"

namespace resolvent::detail {

namespace {

template <class V>
Buffer<V> diagonal_of(Backend& backend, const Csr<V>& matrix) {
  const Timed timed(backend, "gamg diagonal");
  Buffer<V> diagonal(backend, matrix.rows);
  extract_diagonal(backend, matrix, diagonal.data());
  return diagonal;
}

/// Of all ranks. Blocks.
template <class V>
RowCounts count_rows(const Csr<V>& matrix, const HaloPlan& plan, const V* diagonal, int block) {
  constexpr Index samples = 2048;
  const RowLayout& layout = plan.ghosts().layout;
  const int stride = static_cast<int>(layout.rows() / samples) | 1;  // Odd, to keep out of step with a grid.
  const Index longest_sparse = longest_sparse_row(matrix.rows, matrix.entries);
  const Buffer<int> in_sample = column_lengths(plan.backend(), matrix, longest_sparse, stride);
  RowCounts own = reduce(plan.backend(), matrix.rows,
                         CountRows<V>{matrix, diagonal, block, stride, longest_sparse, in_sample.data()});
  own.range.not_finite = own.range.not_finite.counted_from(layout.first_row());
  return plan.ranks().total(own);
}

/// With a hierarchy of the scalar L.
template <class V, class L>
class CycleIn final : public ScaledCycle<V> {
 public:
  CycleIn(const Pattern& pattern, const HaloPlan& plan, int kappa_exponent, const MultigridOptions& options,
          bool hands_over)
      : backend_(plan.backend()),
        ranks_(plan.ranks()),
        rows_(pattern.rows),
        kappa_exponent_(kappa_exponent),
        factors_(backend_, pattern.cols),
        hierarchy_(plan.context().local(), options, {factors_.data(), unit()},
                   !options.precision && !std::is_same_v<V, L>, hands_over) {}

  Resolution build(const Csr<V>& matrix, const HaloPlan& plan, const Unknowns<V>& unknowns,
                   const MatrixFeatures& features, Buffer<V> diagonal) {
    Backend& backend = backend_;
    const Index n = matrix.rows;
    const Columns<const V> given = unknowns.near_null_space;
    NearNullSpace<L> scaled{unknowns.block, {backend, n}, {backend, n * given.count}, given.count};
    choose_scales(matrix, plan, features, diagonal, scaled.scales);
    diagonal = {};
    for (int j = 0; j < given.count; ++j) {
      generate(backend, n, scaled.vectors.data() + j * n,
               ScaleNearNullVector<V, L>{given[j], scaled.scales.data()});
    }
    return hierarchy_.build(matrix, plan, std::move(scaled), features);
  }

  bool refresh(const Csr<V>& matrix) override {
    Backend& backend = backend_;
    const Index drifted =
        reduce(backend, matrix.rows,
               CountDriftedRows<V, L>{diagonal_of(backend, matrix).data(), factors_.data(), unit()});
    return ranks_.all(drifted == 0) && hierarchy_.refresh(matrix);
  }

  SharedOperator<V> inverse(CycleVariant<V> variant, int columns) override {
    hierarchy_.reserve(columns, variant.orientation);
    return std::make_shared<Applied>(*this, std::move(variant));
  }

  CoarsestLevel<V> handed_over() const override { return hierarchy_.handed_over(); }

  std::string describe() const override {
    return fmt::format("smoothed aggregation, V-cycle, in {} precision\n{}",
                       std::is_same_v<RealOf<L>, float> ? "single" : "double", hierarchy_.describe());
  }

 private:
  class Applied final : public Operator<V> {
   public:
    Applied(const CycleIn& cycle, CycleVariant<V> variant)
        : Operator<V>(cycle.backend_, cycle.ranks_, cycle.rows_),
          cycle_(cycle),
          variant_(std::move(variant)) {}

    void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
      cycle_.run(variant_, x, y, {}, stopped);
    }
    Partials<Dots<V>> apply_with_dots(Columns<const V> x, Columns<V> y, DotRequest<V> dots,
                                      StopFlags stopped) const override {
      return cycle_.run(variant_, x, y, dots, stopped);
    }
    int launches() const override {
      return cycle_.hierarchy_.launches() + 2 +
             (variant_.coarse_solver ? variant_.coarse_solver->launches() : 0);
    }
    bool can_be_captured() const override {
      return !variant_.coarse_solver || variant_.coarse_solver->can_be_captured();
    }

   private:
    const CycleIn& cycle_;
    CycleVariant<V> variant_;
  };

  Partials<Dots<V>> run(const CycleVariant<V>& variant, Columns<const V> x, Columns<V> y, DotRequest<V> dots,
                        StopFlags stopped) const {
    const Timed timed(backend_, "gamg cycle");
    const bool is_adjoint = variant.orientation == Orientation::adjoint;
    launch_teams(backend_, {backend_.teams(rows_, occupancy<EnterCycle<V, L>>), y.count},
                 EnterCycle<V, L>{rows_, x, factors_.data(), hierarchy_.entry(y.count), stopped, is_adjoint});
    const Columns<const L> solution = hierarchy_.cycle(variant, y.count, stopped);
    const int teams = backend_.teams(rows_, occupancy<LeaveCycle<V, L>>);
    launch_teams(backend_, {teams, y.count},
                 LeaveCycle<V, L>{rows_, solution, factors_.data(), unit(), y, dots, stopped, is_adjoint});
    return {dots.partials, teams};
  }

  void choose_scales(const Csr<V>& matrix, const HaloPlan& plan, const MatrixFeatures& features,
                     const Buffer<V>& diagonal, const Buffer<RealOf<L>>& scales) {
    const auto fetch_ghosts = [&] {
      GhostFetch<L>(plan, 1, HaloUse::once)({factors_.data()}, {factors_.data() + rows_});
    };
    for_each(backend_, rows_,
             ChooseScales<V, L>{diagonal.data(), kappa_exponent_, factors_.data(), scales.data()});
    fetch_ghosts();
    if (!features.has_dense_rows) return;
    const Buffer<L> before(backend_, factors_.size());
    backend_.copy(before.data(), factors_.data(), {before.bytes()}, Direction::on_device);
    for_each_row(backend_, matrix,
                 ScaleConstraints<V, L>{matrix, diagonal.data(), unit(), before.data(), factors_.data(),
                                        scales.data()});
    fetch_ghosts();
  }

  double unit() const { return std::ldexp(1.0, -kappa_exponent_); }

  Backend& backend_;
  const Communicator& ranks_;
  Index rows_;
  int kappa_exponent_;
  Buffer<L> factors_;
  Hierarchy<V, L> hierarchy_;
};

[[noreturn]] void refuse(const std::string& cause, Index row) {
  throw FactorisationError("gamg: " + cause, FactorisationError::Cause::not_finite, row);
}

}  // namespace

template <class V>
std::unique_ptr<ScaledCycle<V>> make_scaled_cycle(const Csr<V>& matrix, const HaloPlan& plan,
                                                  const Unknowns<V>& unknowns,
                                                  const MultigridOptions& options, bool hands_over) {
  Backend& backend = plan.backend();
  Buffer<V> diagonal = diagonal_of(backend, matrix);
  const RowCounts counts = count_rows(matrix, plan, diagonal.data(), unknowns.block);
  const MatrixFeatures features = counts.features(plan.ghosts().layout.rows());
  ExponentRange range = counts.range;
  if (const Index row = range.not_finite.index; range.not_finite.found())
    refuse(fmt::format("the diagonal entry of row {}, counted from 0, is not finite", row), row);
  if (features.has_constraints_of_a_solid && unknowns.may_split_off_constraints) return nullptr;
  if (range.least > range.greatest) range = {0, 0, {}};

  const auto build = [&]<class L>(L /*scalar*/) {
    auto cycle = std::make_unique<CycleIn<V, L>>(matrix, plan, (range.least + range.greatest) / 2, options,
                                                 hands_over);
    if (diagonal.size() != matrix.rows) diagonal = diagonal_of(backend, matrix);
    return cycle->build(matrix, plan, unknowns, features, std::exchange(diagonal, {})) == Resolution::enough
               ? std::move(cycle)
               : nullptr;
  };
  if constexpr (!std::is_same_v<V, Single<V>>) {
    // G then lies within 2^±40, which leaves float room for the vectors to shrink and grow.
    constexpr int widest_range = 160;
    if (options.precision != Precision::full && range.greatest - range.least <= widest_range) {
      if (auto cycle = build(Single<V>{})) return cycle;
    }
    if (options.precision == Precision::single)
      refuse("the matrix is not finite in single precision, even when scaled; try -pc_gamg_precision full",
             0);
  }
  auto cycle = build(V{});
  if (!cycle)
    refuse("the matrix has an entry that is not finite, or that overflows when scaled by the diagonal", 0);
  return cycle;
}

#define RV_INSTANTIATE(V)                                     \
  template std::unique_ptr<ScaledCycle<V>> make_scaled_cycle( \
      const Csr<V>&, const HaloPlan&, const Unknowns<V>&, const MultigridOptions&, bool);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
