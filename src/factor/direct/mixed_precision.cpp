// Chooses the precision of complete factors. Unless the user names it, it is single where double would not
// fit or where a GPU is slow in double, and only if refinement then converges.

#include <fmt/core.h>

#include "backend/gpu/gpu.hpp"
#include "backend/gpu/stated_rates.hpp"
#include "factor/direct/complete_factorisation.hpp"
#include "factor/direct/refinement.hpp"

namespace resolvent::detail {

namespace {

/// A small matrix's time is that of the launches, which refinement would multiply.
bool is_quicker_in_single([[maybe_unused]] Backend& backend, [[maybe_unused]] const Pattern& matrix) {
  if constexpr (gpu::is_built) {
    constexpr Index many_entries = 1'000'000;
    return backend.device() == Device::gpu && matrix.entries >= many_entries &&
           gpu::has_slow_doubles(backend);
  }
  return false;
}

template <class V>
class MixedPrecisionFactorisation final : public Factorisation<V> {
 public:
  MixedPrecisionFactorisation(Backend& backend, const Pattern& matrix, const FactorPlan& plan)
      : Factorisation<V>(backend, plan),
        matrix_(matrix),
        precision_(plan.options.precision.value_or(plan.only_solves && plan.least_shift == 0 &&
                                                           is_quicker_in_single(backend, matrix)
                                                       ? Precision::single
                                                       : Precision::full)) {
    within_memory([&] { prepare(); });
  }

  void factor(const Csr<V>& matrix, double shift) override {
    if (precision_ == Precision::single && !is_named() && !shortage_) {
      try {
        if (factors_converge(matrix, shift)) return;
      } catch (const FactorisationError&) {
        // Rounding may have lost the pivot, and the factors in double will tell.
      }
      change_to(Precision::full);
    }
    within_memory([&] {
      if (!factors_converge(matrix, shift) && !is_named()) {
        throw OutOfMemoryError(
            *shortage_ +
            "; factors in single precision would fit, but the matrix is too ill-conditioned for them");
      }
    });
  }

  SharedOperator<V> inverse(Form form, int columns) override {
    SharedOperator<V> own = factors_->inverse(form, columns);
    return refinement_ ? refinement_->inverse(form, columns, std::move(own)) : own;
  }

  std::string remark() const override {
    std::string on_shift = Factorisation<V>::remark();
    if (!refinement_) return on_shift;
    return fmt::format("{}{}the factors are in single precision, {}", on_shift, on_shift.empty() ? "" : "; ",
                       refinement_->steps() > 0
                           ? fmt::format("and each solve refines {} times", refinement_->steps())
                           : "and are inexact for this matrix; -pc_factor_precision full makes them exact");
  }

  Index entries() const override { return factors_->entries(); }
  FactorPositions list_triangles(const EmitEntry<V>& emit) const override {
    return factors_->list_triangles(emit);
  }
  std::optional<std::pair<Wide<V>, double>> log_determinant() const override {
    if (refinement_ && refinement_->steps() == 0)
      throw InputError("factors in single precision are too inexact for this matrix's determinant");
    return factors_->log_determinant();
  }

  /// Factors that refinement can correct have the matrix's inertia, and others need not.
  std::optional<FactorSummary> summary() const override {
    std::optional<FactorSummary> summary = factors_->summary();
    if (summary && refinement_ && refinement_->steps() == 0) summary->inertia.reset();
    return summary;
  }

 private:
  bool is_named() const { return this->plan_.options.precision.has_value(); }

  template <class S>
  std::unique_ptr<ScaledFactorisation<V>> make_factors() const {
    return make_scaled_factorisation<V, S>(this->backend_, matrix_, this->plan_);
  }

  void prepare() {
    if (!factors_)
      factors_ = precision_ == Precision::single ? make_factors<Single<V>>() : make_factors<Wide<V>>();
  }

  void change_to(Precision precision) {
    refinement_.reset();
    factors_.reset();
    precision_ = precision;
  }

  bool factors_converge(const Csr<V>& matrix, double shift) {
    prepare();
    try {
      factors_->factor(matrix, shift);
    } catch (const FactorisationError& error) {
      if (precision_ == Precision::full) throw;
      throw FactorisationError(std::string("in single precision, ") + error.what(), error.cause(),
                               error.column());
    }
    if (precision_ == Precision::full) return true;
    if (!refinement_) refinement_.emplace(this->backend_, matrix_);
    return refinement_->follow(matrix, shift, *factors_);
  }

  /// Repeats the work in single precision if the factors do not fit in double. After a failure there, the
  /// next call starts in double again, since memory may have been freed.
  template <class Work>
  void within_memory(Work work) {
    try {
      if (!shortage_) return work();
    } catch (const FactorsDoNotFit& error) {
      if (precision_ == Precision::single || is_named()) throw;
      shortage_ = error.what();
      change_to(Precision::single);
    }
    const auto give_up = [&] {
      change_to(Precision::full);
      return *std::exchange(shortage_, std::nullopt);
    };
    try {
      work();
    } catch (const FactorisationError& error) {
      if (this->plan_.shift != Shift::none) throw;
      throw OutOfMemoryError(fmt::format("{}; {}", give_up(), error.what()));
    } catch (const FactorsDoNotFit&) {
      throw OutOfMemoryError(give_up() + ", and half of that does not fit either");
    } catch (const OutOfMemoryError&) {
      give_up();
      throw;
    }
  }

  Pattern matrix_;
  Precision precision_;
  std::optional<std::string> shortage_;  // Why the factors cannot be in double.
  std::unique_ptr<ScaledFactorisation<V>> factors_;
  std::optional<Refinement<V>> refinement_;
};

}  // namespace

template <class V>
std::unique_ptr<Factorisation<V>> make_complete_factorisation(Backend& backend, const Pattern& matrix,
                                                              const FactorPlan& plan) {
  return std::make_unique<MixedPrecisionFactorisation<V>>(backend, matrix, plan);
}

#define RV_INSTANTIATE(V)                                                                          \
  template std::unique_ptr<Factorisation<V>> make_complete_factorisation(Backend&, const Pattern&, \
                                                                         const FactorPlan&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
