// The block factors of a matrix with two fields (Murphy, Golub and Wathen, 2000), with S = A₁₁ − A₁₀ A₀₀⁻¹
// A₀₁:
//   A = [I 0; A₁₀ A₀₀⁻¹ I] [A₀₀ 0; 0 S] [I A₀₀⁻¹ A₀₁; 0 I].

#include <fmt/core.h>

#include "compose/fieldsplit/assembled_complement.hpp"
#include "compose/fieldsplit/composed_operator.hpp"
#include "compose/fieldsplit/detection.hpp"
#include "compose/fieldsplit/explicit_complement.hpp"
#include "compose/fieldsplit/schur_complement.hpp"
#include "compose/fieldsplit/split_method.hpp"
#include "compose/fieldsplit/sweep.hpp"
#include "compose/fieldsplit/users_complement.hpp"
#include "compose/fieldsplit/viscous_blend.hpp"
#include "operator/dense_constraints.hpp"
#include "vector/hermitian.hpp"

namespace resolvent::detail {

namespace {

/// All that the choice of defaults settles. Operators stay in place only while it is the same.
struct SchurPlan {
  SchurFactors factors = SchurFactors::full;
  SchurMatrix matrix = SchurMatrix::selfp;
  bool is_blended = false;
  std::array<double, 2> scales{1, 1};

  friend bool operator==(const SchurPlan&, const SchurPlan&) = default;
};

template <class T>
class SchurSplit final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  SchurSplit(const NodeInputs<T>& inputs, const SplitOptions& options, FieldBlocks<T>& blocks)
      : inputs_(inputs),
        options_(options),
        blocks_(blocks),
        first_(inputs, blocks.field(0), null_spaces_of_block(inputs.null_spaces, blocks.field(0))),
        complement_(blocks, first_.solver),
        assembled_(blocks, {}),
        explicit_(complement_),
        blend_(blocks.field(1).layout),
        second_(inputs, blocks.field(1), null_spaces_of_complement(inputs.null_spaces, blocks.field(1))) {
    if (const auto found = inputs.settings->schur_matrices.find(inputs.prefix);
        found != inputs.settings->schur_matrices.end())
      users_.emplace(*found->second, blocks.field(1).layout);
    refuse_misfits();
  }

  void follow_values() override {
    MatrixSource<T>& leading = blocks_(0, 0);
    const SchurPlan before = plan_;
    const bool is_mass_like = is_near_its_diagonal(leading);
    first_.solver.follow_values(
        {&leading, is_mass_like ? Preconditioner::jacobi : Preconditioner::gamg, first_.null_spaces.view()});
    // With a mass matrix, selfp is close to S. With an elliptic block, the default needs more: S itself, if
    // it has few columns.

    const bool needs_more = !is_mass_like && !options_.schur_matrix && !users_ && !second_.solver.named();
    const bool is_explicit = needs_more && complement_.rows() <= most_dense_constraints;
    const bool is_viscous = needs_more && !is_explicit;
    if (is_viscous)
      least_eigenvalue_ = least_scaled_eigenvalue(leading, *first_.solver.inverse(Orientation::plain, 1));
    plan_ =
        is_explicit
            ? SchurPlan{choose_factors(true), SchurMatrix::full}
            : SchurPlan{choose_factors(is_mass_like && !first_.solver.named() && !first_.solver.iterates()),
                        choose_matrix(is_viscous)};
    plan_.is_blended = is_viscous && plan_.matrix == SchurMatrix::selfp && !second_.solver.iterates();
    bool kept_products = true;
    if (second_.solver.iterates() || plan_.matrix == SchurMatrix::self || plan_.matrix == SchurMatrix::full ||
        plan_.is_blended)
      kept_products = complement_.follow_values();
    if (plan_.matrix == SchurMatrix::user) kept_products &= users_->follow_values();
    follow_second(is_viscous);
    choose_scales();
    leading.release_diagonal();
    is_in_place_ = leading.ranks().all(kept_products) && plan_ == before;
  }

  bool updates_in_place() const override {
    return is_in_place_ && first_.solver.updates_in_place() && second_.solver.updates_in_place();
  }

  SharedOperator<V> inverse(Orientation orientation, int columns) override {
    std::vector<SweepStep> steps = schur_steps(plan_.factors, orientation);
    for (SweepStep& step : steps) step.scale = plan_.scales.at(step.field);
    const std::vector inverses{first_.solver.inverse(orientation, columns),
                               second_inverse(orientation, columns)};
    if (orientation == Orientation::plain) {
      first_.solver.note_use();
      second_.solver.note_use();
      is_in_place_ = true;
    }
    return make_sweep(blocks_, steps, inverses, orientation, columns);
  }

  const Subspace<V>* detected_null_space() const override { return detected_.get(); }

  std::string remark() const override {
    const std::string own =
        detected_ ? fmt::format("the matrix leaves a constant in field {} free", blocks_.field(1).name) : "";
    return joined_remarks(own, joined_remarks(first_.solver.remark(), second_.solver.remark()));
  }

  std::string describe() const override {
    std::string text =
        fmt::format("schur, {}{}, from {}{}\n", to_string(plan_.factors), options_.factors ? "" : " (chosen)",
                    to_string(plan_.matrix), options_.schur_matrix ? "" : " (chosen)");
    if (plan_.is_blended) text += blend_.describe();
    if (const Subspace<V>* null_space = second_.null_spaces.own.get()) {
      text += fmt::format("the Schur complement has a null space of dimension {}{}\n",
                          null_space->dimension(), detected_ ? " (detected)" : "");
    }
    return text + first_.solver.view() + second_.solver.view();
  }

 private:
  void refuse_misfits() const {
    const std::string option = fmt::format("-{}pc_fieldsplit_schur_precondition", inputs_.prefix);
    if (blocks_(0, 1).entries() == 0 || blocks_(1, 0).entries() == 0) {
      throw InputError(
          fmt::format("the fields are not coupled both ways, so there is no Schur complement to form; take "
                      "-{}pc_fieldsplit_type "
                      "multiplicative",
                      inputs_.prefix));
    }
    constexpr Index most_explicit_rows = 10'000;
    if (options_.schur_matrix == SchurMatrix::full && complement_.rows() > most_explicit_rows) {
      throw InputError(
          fmt::format("{} full would form a dense matrix of {} rows, and takes at most {}; take selfp",
                      option, complement_.rows(), most_explicit_rows));
    }
    if (!users_) {
      if (options_.schur_matrix == SchurMatrix::user)
        throw InputError(option + " user needs set_schur_matrix(), or --schur-matrix");
      return;
    }
    if (options_.schur_matrix.value_or(SchurMatrix::user) != SchurMatrix::user) {
      throw InputError(fmt::format("set_schur_matrix would have no effect with {} {}", option,
                                   to_string(*options_.schur_matrix)));
    }
    require_size("set_schur_matrix", "the number of rows", users_->matrix().rows(), complement_.rows());
  }

  /// The second solve with A₀₀ pays only if it is a division, or if S is exact.
  SchurFactors choose_factors(bool second_solve_pays) const {
    if (options_.factors) return *options_.factors;
    if (inputs_.demands.definite) return SchurFactors::diag;
    return options_.names_type || inputs_.demands.hermitian || second_solve_pays ? SchurFactors::full
                                                                                 : SchurFactors::upper;
  }

  SchurMatrix choose_matrix(bool is_viscous) const {
    if (options_.schur_matrix) return *options_.schur_matrix;
    if (users_) return SchurMatrix::user;
    if (const auto named = second_.solver.named()) {
      if (named == Preconditioner::lsc) return SchurMatrix::self;
      const bool is_as_in_petsc = options_.names_type && count_diagonal_signs(blocks_(1, 1)).zero == 0;
      return is_as_in_petsc ? SchurMatrix::a11 : SchurMatrix::selfp;
    }
    return is_viscous && is_convective() ? SchurMatrix::self : SchurMatrix::selfp;
  }

  /// The root of the least eigenvalue is about a cell's size over the domain's, so this compares a Reynolds
  /// number. The commutator has no term for stabilisation.
  bool is_convective() const {
    constexpr double least_reynolds_number = 4;
    return skewness(blocks_(0, 0)) > least_reynolds_number * std::sqrt(least_eigenvalue_) &&
           count_diagonal_signs(blocks_(1, 1)).zero == blocks_(1, 1).rows();
  }

  MatrixSource<T>& current_matrix() {
    if (plan_.matrix == SchurMatrix::selfp) return assembled_.follow_values();
    if (plan_.matrix == SchurMatrix::self) return complement_;
    if (plan_.matrix == SchurMatrix::full) return explicit_.follow_values(*inputs_.matrix);
    return plan_.matrix == SchurMatrix::user ? users_->matrix() : blocks_(1, 1);
  }

  Preconditioner default_for(MatrixSource<T>& matrix, bool is_viscous) const {
    if (const auto named = second_.solver.named()) return *named;
    if (plan_.matrix == SchurMatrix::self) return Preconditioner::lsc;
    if (plan_.matrix == SchurMatrix::full) return Preconditioner::lu;
    if (plan_.matrix == SchurMatrix::a11 && count_diagonal_signs(matrix).zero > 0) {
      throw InputError(fmt::format(
          "-{}pc_fieldsplit_schur_precondition a11: that block has zeros on its diagonal; take selfp",
          inputs_.prefix));
    }
    if (plan_.matrix != SchurMatrix::selfp) return suitable_preconditioner(matrix);
    if (is_viscous) return second_.solver.iterates() ? Preconditioner::jacobi : Preconditioner::gamg;
    return has_multigrid_failed_ ? Preconditioner::lu : Preconditioner::gamg;
  }

  void follow_constant(bool is_free) {
    OwnedNullSpaces<V>& spaces = second_.null_spaces;
    if (!is_free) {
      spaces = {};
      detected_.reset();
    } else if (!detected_) {
      spaces.own = spaces.of_adjoint = constant_subspace<T>(blocks_.field(1).layout);
      detected_ = constant_in_field<V>(blocks_.field(1), blocks_.layout());
    }
  }

  /// Constraints that are no differences, as in optimisation, give selfp no smooth near-null vector.
  /// Multigrid then serves only while that is well conditioned, so it is tried out.
  void follow_second(bool is_viscous) {
    bool may_defeat_multigrid = false;
    if (inputs_.null_spaces.own == nullptr) {
      const ImageOfConstant image = image_of_constant(blocks_);
      follow_constant(image.vanishes);
      may_defeat_multigrid = !image.is_small && plan_.matrix == SchurMatrix::selfp && !is_viscous &&
                             !second_.solver.named() && !has_multigrid_failed_;
    }
    MatrixSource<T>& matrix = current_matrix();
    const auto follow = [&] {
      const Preconditioner by_default = default_for(matrix, is_viscous);
      // Constraints may be redundant.
      const bool chose_factors = by_default == Preconditioner::lu && !second_.solver.named();
      second_.solver.follow_values({.matrix = &matrix,
                                    .by_default = by_default,
                                    .null_spaces = second_.null_spaces.view(),
                                    .system = &complement_,
                                    .schur_complement = &complement_,
                                    .scales_commutator = plan_.matrix == SchurMatrix::self,
                                    .may_be_singular = chose_factors});
    };
    follow();
    if (may_defeat_multigrid && !second_.solver.iterates() &&
        !converges_with(matrix, *second_.solver.inverse(Orientation::plain, 1))) {
      has_multigrid_failed_ = true;
      follow();
    }
    if (plan_.is_blended) blend_.follow_values(matrix, complement_.exact(), least_eigenvalue_);
  }

  void choose_scales() {
    if (plan_.factors != SchurFactors::diag) return;
    plan_.scales = {1, options_.schur_scale.value_or(-1)};
    if (!inputs_.demands.hermitian || options_.schur_scale) return;
    plan_.scales = {sign_of_definite(*first_.solver.inverse(Orientation::plain, 1), blocks_.field(0).layout),
                    sign_of_definite(*second_inverse(Orientation::plain, 1), blocks_.field(1).layout)};
  }

  SharedOperator<V> second_inverse(Orientation orientation, int columns) {
    SharedOperator<V> own = second_.solver.inverse(orientation, columns);
    if (!plan_.is_blended) return own;
    // The method removes a declared null space from M⁻¹r, but knows nothing of a detected one.
    return projected<V>(blocks_.field(1).layout, blend_.inverse(own, orientation),
                        detected_ ? second_.null_spaces.own.get() : nullptr);
  }

  const NodeInputs<T>& inputs_;
  const SplitOptions& options_;
  FieldBlocks<T>& blocks_;
  FieldPart<T> first_;
  SchurComplement<T> complement_;
  AssembledComplement<T> assembled_;
  ExplicitComplement<T> explicit_;
  ViscousBlend<T> blend_;
  std::optional<UsersComplement<T>> users_;
  FieldPart<T> second_;
  std::shared_ptr<Subspace<V>> detected_;
  SchurPlan plan_;
  double least_eigenvalue_ = 0;        // Of the first block, scaled by its diagonal.
  bool has_multigrid_failed_ = false;  // On selfp. It is not tried again for new values.
  bool is_in_place_ = false;
};

}  // namespace

template <class T>
OwnedNode<T> make_schur_split(const NodeInputs<T>& inputs, const SplitOptions& options,
                              FieldBlocks<T>& blocks) {
  return std::make_unique<SchurSplit<T>>(inputs, options, blocks);
}

#define RV_INSTANTIATE(T) \
  template OwnedNode<T> make_schur_split(const NodeInputs<T>&, const SplitOptions&, FieldBlocks<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
