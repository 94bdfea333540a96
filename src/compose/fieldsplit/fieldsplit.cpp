// Field split: a solver for each physical field, combined by block relaxation or by a Schur complement.

#include <fmt/format.h>

#include <algorithm>

#include "compose/fieldsplit/detection.hpp"
#include "compose/fieldsplit/split_method.hpp"

namespace resolvent::detail {

namespace {

constexpr std::array fieldsplit_prefixes{Option{
    "-fieldsplit_NAME_", "",
    "the solver of the field with that name or number; with schur, the second is the Schur complement's "
    "(preonly, with a preconditioner that suits the block)"}};

/// The fields are found with the first values, since the user may list them after the tree is made.
template <class T>
class FieldSplit final : public PreconditionerNode<T> {
 public:
  explicit FieldSplit(const NodeInputs<T>& inputs) : inputs_(inputs), options_(inputs.options) {}

  void follow_values() override {
    if (method_) {
      blocks_->follow_values();
    } else {
      build();
    }
    method_->follow_values();
  }
  bool updates_in_place() const override { return method_ && method_->updates_in_place(); }

  SharedOperator<Native<T>> inverse(Orientation orientation, int columns) override {
    return method_->inverse(orientation, columns);
  }

  const Subspace<Native<T>>* detected_null_space() const override {
    return method_ ? method_->detected_null_space() : nullptr;
  }

  std::string remark() const override { return method_ ? method_->remark() : ""; }

  std::string describe() const override {
    if (!method_) return {};
    std::vector<std::string> sizes;
    for (const FieldUnknowns& field : blocks_->partition().fields)
      sizes.push_back(fmt::format("{} ({} unknowns)", field.name, field.layout.rows()));
    return fmt::format("fields {}, {}\n{}", fmt::join(sizes, ", "), blocks_->partition().origin,
                       method_->describe());
  }

 private:
  void build() {
    blocks_.emplace(*inputs_.matrix, find_partition(inputs_, options_));
    refuse_unknown_fields();
    const bool has_schur_matrix = inputs_.settings->schur_matrices.contains(inputs_.prefix);
    const SplitType type = options_.type      ? *options_.type
                           : has_schur_matrix ? SplitType::schur
                                              : suitable_type();
    if (type != SplitType::schur && has_schur_matrix) {
      throw InputError(fmt::format("set_schur_matrix would have no effect with -{}pc_fieldsplit_type {}",
                                   inputs_.prefix, to_string(type)));
    }
    if (type == SplitType::schur && blocks_->count() != 2) {
      throw InputError(
          fmt::format("-{0}pc_fieldsplit_type schur needs 2 fields, but there are {1}; join some with "
                      "-{0}pc_fieldsplit_0_fields",
                      inputs_.prefix, blocks_->count()));
    }
    method_ = type == SplitType::schur ? make_schur_split(inputs_, options_, *blocks_)
                                       : make_relaxation_split(inputs_, type, *blocks_);
  }

  void refuse_unknown_fields() const {
    std::vector<std::string> prefixes;
    for (const FieldUnknowns& field : blocks_->partition().fields)
      prefixes.push_back("-" + inputs_.prefix + prefix_of_field(field.name));
    for (const Branch& branch : inputs_.branches()) {
      const std::string given = "-" + inputs_.prefix + branch.prefix;
      if (std::ranges::count(prefixes, given) > 0) continue;
      throw InputError(fmt::format("an option with the prefix {} would have no effect: the fields have {}",
                                   given, fmt::join(prefixes, ", ")));
    }
  }

  bool is_saddle_point() {
    if (blocks_->count() != 2) return false;
    if (blocks_->partition().is_detected) return true;
    FieldBlocks<T>& blocks = *blocks_;
    const SignCounts first = count_diagonal_signs(blocks(0, 0));
    const SignCounts second = count_diagonal_signs(blocks(1, 1));
    return second.zero > 0 || first.rarer() != second.rarer() || has_skew_couplings(blocks);
  }

  SplitType suitable_type() {
    if (is_saddle_point()) return SplitType::schur;
    if (inputs_.demands.definite) return SplitType::additive;
    return inputs_.demands.hermitian ? SplitType::symmetric_multiplicative : SplitType::multiplicative;
  }

  NodeInputs<T> inputs_;
  SplitOptions options_;
  std::optional<FieldBlocks<T>> blocks_;
  OwnedNode<T> method_;
};

void validate_fieldsplit(const SolverOptions& options) { static_cast<void>(SplitOptions(options)); }

/// Only the fields that have options are known here. Multigrid stands for whatever is chosen later.
std::vector<Branch> field_branches(const SolverOptions& options, Demands demands) {
  std::vector<Branch> branches;
  for (const auto& child : children_of(options)) {
    if (child.first.starts_with("fieldsplit_"))
      branches.push_back(branch_with_default(options, child.first, demands, Preconditioner::gamg));
  }
  return branches;
}

void adjust_for_split(const SolverOptions& options, Demands /*demands*/, PreconditionerProperties& own) {
  const SplitOptions split(options);
  own.keeps_symmetry = split.type == SplitType::additive ||
                       split.type == SplitType::symmetric_multiplicative ||
                       split.factors == SchurFactors::full;
}

}  // namespace

const PreconditionerType fieldsplit_type{.name = "fieldsplit",
                                         .options = split_option_list,
                                         .prefixes = fieldsplit_prefixes,
                                         .is_implied = true,
                                         .validate = validate_fieldsplit,
                                         .branches = field_branches,
                                         .properties = {.reach = Reach::global, .cost = 6, .rounds = true},
                                         .adjust = adjust_for_split,
                                         .heeds = {.hermitian = true, .definite = true, .linear = true},
                                         .gains_from_symmetry = true,
                                         .make = makers_of<FieldSplit>};

}  // namespace resolvent::detail
