// Block Jacobi and block Gauss-Seidel, with an approximate inverse of each field's diagonal block.

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "compose/fieldsplit/detection.hpp"
#include "compose/fieldsplit/split_method.hpp"
#include "compose/fieldsplit/sweep.hpp"

namespace resolvent::detail {

namespace {

template <class T>
class RelaxationSplit final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  RelaxationSplit(const NodeInputs<T>& inputs, SplitType type, FieldBlocks<T>& blocks)
      : inputs_(inputs), type_(type), blocks_(blocks), signs_(blocks.count(), 1) {
    for (const FieldUnknowns& field : blocks.partition().fields)
      parts_.emplace_back(inputs, field, null_spaces_of_block(inputs.null_spaces, field));
  }

  void follow_values() override {
    for (int k = 0; FieldPart<T> & part : parts_) {
      MatrixSource<T>& block = blocks_(k, k);
      const std::optional<Preconditioner> named = part.solver.named();
      if (!named) refuse_empty_diagonal(block, blocks_.field(k).name);
      part.solver.follow_values(
          {&block, named ? *named : suitable_preconditioner(block), part.null_spaces.view()});
      if (inputs_.demands.definite && type_ == SplitType::additive) {
        const double sign = sign_of_definite(*part.solver.inverse(Orientation::plain, 1), block.row_layout());
        kept_signs_ = std::exchange(signs_[k], sign) == sign && kept_signs_;
      }
      block.release_diagonal();
      ++k;
    }
  }

  bool updates_in_place() const override {
    return kept_signs_ &&
           std::ranges::all_of(parts_, [](const auto& part) { return part.solver.updates_in_place(); });
  }

  SharedOperator<V> inverse(Orientation orientation, int columns) override {
    std::vector<SharedOperator<V>> inverses;
    for (FieldPart<T>& part : parts_) {
      inverses.push_back(part.solver.inverse(orientation, columns));
      if (orientation == Orientation::plain) part.solver.note_use();
    }
    kept_signs_ = kept_signs_ || orientation == Orientation::plain;
    std::vector<SweepStep> steps = relaxation_steps(type_, blocks_.count(), orientation);
    for (SweepStep& step : steps) step.scale = signs_[step.field];
    return make_sweep(blocks_, steps, inverses, orientation, columns);
  }

  std::string remark() const override {
    std::string all;
    for (const FieldPart<T>& part : parts_) all = joined_remarks(all, part.solver.remark());
    return all;
  }

  std::string describe() const override {
    std::string text = fmt::format("{}\n", to_string(type_));
    for (const FieldPart<T>& part : parts_) text += part.solver.view();
    return text;
  }

 private:
  void refuse_empty_diagonal(MatrixSource<T>& block, const std::string& name) const {
    if (count_diagonal_signs(block).zero < block.rows()) return;
    throw InputError(fmt::format(
        "field {1} has a zero diagonal, which -{0}pc_fieldsplit_type {2} cannot invert; take schur, with the "
        "other fields joined by -{0}pc_fieldsplit_0_fields",
        inputs_.prefix, name, to_string(type_)));
  }

  const NodeInputs<T>& inputs_;
  SplitType type_;
  FieldBlocks<T>& blocks_;
  std::deque<FieldPart<T>> parts_;
  std::vector<double> signs_;  // They make M positive definite, if the method needs that.
  bool kept_signs_ = true;
};

}  // namespace

template <class T>
OwnedNode<T> make_relaxation_split(const NodeInputs<T>& inputs, SplitType type, FieldBlocks<T>& blocks) {
  return std::make_unique<RelaxationSplit<T>>(inputs, type, blocks);
}

#define RV_INSTANTIATE(T) \
  template OwnedNode<T> make_relaxation_split(const NodeInputs<T>&, SplitType, FieldBlocks<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
