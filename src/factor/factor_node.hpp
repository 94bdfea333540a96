#pragma once

// The node that all sparse factorisations share, and their options.

#include <array>

#include "factor/factorisation.hpp"
#include "factor/incomplete/red_black.hpp"

namespace resolvent::detail {

/// It factors only when it is asked for an inverse, since a method may take the reduced system instead.
template <class T>
class FactorNode final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  explicit FactorNode(const NodeInputs<T>& inputs);

  void follow_values() override;
  bool updates_in_place() const override { return red_black_ != nullptr && factors_ == nullptr; }
  SharedOperator<V> inverse(Orientation orientation, int columns) override;
  const RedBlackSystem<V>* reduction() override;
  std::string remark() const override { return factors_ && is_factored_ ? factors_->remark() : ""; }
  std::optional<FactorSummary> factors() const override {
    return factors_ && is_factored_ ? factors_->summary() : std::nullopt;
  }
  std::string describe() const override;

 private:
  void reduce();

  MatrixSource<T>& matrix_;
  FactorPlan plan_;
  std::unique_ptr<Factorisation<V>> factors_;
  bool is_factored_ = false;  // For the current values.
  std::unique_ptr<RedBlackSystem<V>> red_black_;
  bool may_reduce_;  // Until the pattern or the values rule it out.
};

/// PETSc's form has three numbers, of which the second is a tolerance for pivoting.
void set_drop_tolerance(SolverOptions& to, Given given);

template <auto Member>
constexpr Option factor_field(std::string_view name, std::string_view values, std::string_view meaning) {
  return field<&SolverOptions::factor, Member>(name, values, meaning);
}

inline constexpr std::array factor_options{
    factor_field<&FactorOptions::levels>("-pc_factor_levels", "COUNT",
                                         "the levels of fill of ilu and icc (0)"),
    Option{"-pc_factor_drop_tolerance", "DT[,0,COUNT]",
           "makes ilu drop entries below DT times their row's norm, and keep at most COUNT more a row",
           set_drop_tolerance,
           [](const SolverOptions& from) {
             return from.factor.max_row_fill ? from.factor.drop_tolerance.value_or(0)
                                             : from.factor.drop_tolerance;
           }},
    Option{"-pc_factor_mat_ordering_type", "natural|rcm|amd|nd|multicolor",
           "the order of elimination (incomplete: multicolor on a GPU, else natural; complete: amd or nd)",
           [](SolverOptions& to, Given given) { given.read(to.factor.ordering); },
           [](const SolverOptions& from) -> std::optional<double> {
             if (from.factor.ordering) return static_cast<int>(*from.factor.ordering);
             return from.factor.order.empty() ? std::nullopt : std::optional(-1.0);
           }},
    factor_field<&FactorOptions::shift>(
        "-pc_factor_shift_type", "none|nonzero|positive_definite|inblocks",
        "what to do about a bad pivot (ilu: nonzero; icc: positive_definite; else none)"),
    factor_field<&FactorOptions::shift_amount>("-pc_factor_shift_amount", "NUMBER",
                                               "the first shift to try, as a share of the diagonal (1e-3)"),
    factor_field<&FactorOptions::format>("-pc_factor_mat_format", "auto|csr|ell|sell",
                                         "how the factors are stored (auto)"),
    factor_field<&FactorOptions::precision>(
        "-pc_factor_precision", "single|full",
        "of the factors (single for multicolor on a GPU, and for complete ones where that pays)"),
    Option{"-pc_factor_fill", "NUMBER", "accepted, since the memory for factors needs no estimate"},
    Option{"-pc_factor_reuse_fill", "", always_so},
    Option{"-pc_factor_reuse_ordering", "", always_so}};

void validate_factor_options(const SolverOptions& options);

}  // namespace resolvent::detail
