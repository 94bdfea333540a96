// Several preconditioners for one matrix: added up, or each applied to the residual that the ones before
// leave.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "operator/column_kernels.hpp"
#include "operator/node.hpp"

namespace resolvent::detail {

namespace {

enum class Combination { additive, multiplicative, symmetric_multiplicative };

constexpr Option combination_option{
    "-pc_composite_type", "additive|multiplicative|symmetric_multiplicative",
    "whether the parts are added up, applied in turn, or in turn and back again (additive)"};
constexpr Option parts_option{"-pc_composite_pcs", "TYPE,TYPE,...", "the parts"};
constexpr std::array composite_options{combination_option, parts_option};
constexpr std::array composite_prefixes{
    Option{"-sub_N_", "", "the preconditioner of part N, counted from 0"}};

Combination combination_of(const SolverOptions& options) {
  return static_cast<Combination>(combination_option.in(options).choice());
}

/// y = Σ Mₖ⁻¹x. With a matrix, y += Mₖ⁻¹(x − A y) in turn.
template <class V>
class Combined final : public Operator<V> {
 public:
  template <class T>
  Combined(const MatrixSource<T>& source, std::vector<SharedOperator<V>> parts, const Operator<V>* matrix,
           int columns)
      : Operator<V>(source.backend(), source.ranks(), source.row_layout().local_rows()),
        parts_(std::move(parts)),
        matrix_(matrix),
        work_(source.backend(), (matrix != nullptr ? 2 : 1) * this->rows() * columns) {}

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
    const Index n = this->rows();
    const auto apply_part = [&](const SharedOperator<V>& part, Columns<const V> in, Columns<V> out) {
      part ? part->apply(in, out, stopped) : copy_columns(this->backend(), n, in, out, stopped);
    };
    const Columns<V> correction{work_.data(), n, y.count};
    const Columns<V> residual{work_.data() + work_.size() / 2, n, y.count};
    apply_part(parts_.front(), x, y);
    for (const SharedOperator<V>& part : std::span(parts_).subspan(1)) {
      if (matrix_ != nullptr) find_residuals<V>(*matrix_, x, y, residual, stopped);
      apply_part(part, matrix_ != nullptr ? Columns<const V>(residual) : x, correction);
      add_columns<V>(this->backend(), {n, y, 1, correction, y, stopped});
    }
  }

  int launches() const override {
    int count = 0;
    for (const auto& part : parts_) count += (part ? part->launches() : 1) + (matrix_ != nullptr ? 3 : 1);
    return count;
  }
  bool can_be_captured() const override {
    return (matrix_ == nullptr || matrix_->can_be_captured()) &&
           std::ranges::all_of(parts_, [](const auto& part) { return !part || part->can_be_captured(); });
  }

 private:
  std::vector<SharedOperator<V>> parts_;
  const Operator<V>* matrix_;
  Buffer<V> work_;
};

template <class T>
class Composite final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  explicit Composite(const NodeInputs<T>& inputs)
      : matrix_(*inputs.matrix),
        combination_(combination_of(inputs.options)),
        name_(split(combination_option.values, '|').at(static_cast<std::size_t>(combination_))) {
    for (const Branch& branch : inputs.branches())
      parts_.push_back(make_preconditioner(inputs.for_child(branch)));
  }

  void follow_values() override {
    if (combination_ != Combination::additive) matrix_.packed();
    for (const auto& part : parts_) part->follow_values();
  }

  bool updates_in_place() const override {
    return std::ranges::all_of(parts_, [](const auto& part) { return part->updates_in_place(); });
  }

  /// I − M⁻¹A is the product of the parts' I − Mₖ⁻¹A, so the adjoint takes them in reverse.
  SharedOperator<V> inverse(Orientation orientation, int columns) override {
    std::vector<SharedOperator<V>> steps;
    steps.reserve(2 * parts_.size());
    for (const auto& part : parts_) steps.push_back(part->inverse(orientation, columns));
    if (combination_ == Combination::symmetric_multiplicative) {
      for (std::size_t k = parts_.size() - 1; k-- > 0;) steps.push_back(steps[k]);
    }
    if (orientation == Orientation::adjoint) std::ranges::reverse(steps);
    const Operator<V>* product =
        combination_ == Combination::additive ? nullptr : &product_of(matrix_, orientation, columns);
    return std::make_shared<Combined<V>>(matrix_, std::move(steps), product, columns);
  }

  std::string remark() const override {
    std::string all;
    for (const auto& part : parts_) all = joined_remarks(all, part->remark());
    return all;
  }

  std::string describe() const override {
    std::string text = fmt::format("{}\n", name_);
    for (const auto& part : parts_) text += part->view();
    return text;
  }

 private:
  MatrixSource<T>& matrix_;
  Combination combination_;
  std::string_view name_;
  std::vector<OwnedNode<T>> parts_;
};

void validate_composite(const SolverOptions& options) {
  if (!parts_option.is_given(options))
    throw InputError("-pc_type composite needs its parts, as in -pc_composite_pcs jacobi,ilu");
}

std::vector<Branch> composite_branches(const SolverOptions& options, Demands demands) {
  validate_composite(options);
  std::vector<Branch> branches;
  for (const std::string_view name : split(parts_option.in(options).value, ',')) {
    const std::string prefix = fmt::format("sub_{}_", branches.size());
    SolverOptions part = child_of(options, prefix);
    const auto kind =
        static_cast<Preconditioner>(Given{parts_option.name, name, preconditioner_choices()}.choice());
    if (part.preconditioner.value_or(kind) != kind) {
      throw InputError(fmt::format("-{}pc_type {} contradicts -pc_composite_pcs, which names {}", prefix,
                                   to_string(*part.preconditioner), name));
    }
    part.preconditioner = kind;
    branches.push_back(
        {.prefix = prefix, .options = std::move(part), .demands = demands, .is_solver = false});
  }
  return branches;
}

/// Parts that are applied in turn and back give a Hermitian M, but it is definite only if each converges
/// alone.
void adjust_for_combination(const SolverOptions& options, Demands /*demands*/,
                            PreconditionerProperties& own) {
  own.keeps_symmetry = combination_of(options) != Combination::multiplicative;
}

}  // namespace

const PreconditionerType composite_type{.name = "composite",
                                        .options = composite_options,
                                        .prefixes = composite_prefixes,
                                        .validate = validate_composite,
                                        .branches = composite_branches,

                                        .adjust = adjust_for_combination,

                                        .needs = Needs::products,
                                        .make = makers_of<Composite>};

}  // namespace resolvent::detail
