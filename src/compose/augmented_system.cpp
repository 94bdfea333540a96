// Least squares and least norm by the augmented system (Björck, BIT 7, 1967). Let B be the tall one of A and
// Aᴴ, with its columns scaled to a norm of about 1, and K = [αI B; Bᴴ 0]. Then K⁻¹ has B⁺ as its lower left
// block, and the adjoint of that as its upper right one, for any α.
//
// With α = 1 the pivots come from I, which forms BᴴB. That is cheap, and refinement makes it accurate while
// κ²ε is small. With a small α they come from B, which is stable, but delays the surplus rows up the tree
// (Arioli, Duff and de Rijk, Numer. Math. 55, 1989). So that is the second try.

#include "compose/augmented_system.hpp"

#include <fmt/core.h>

#include <numeric>

#include "compose/normal_matrix.hpp"
#include "operator/column_kernels.hpp"

namespace resolvent::detail {

namespace {

/// y = E K⁻¹ F x, where the solve is refined a fixed number of times.
template <class V>
class Pseudoinverse final : public Operator<V> {
 public:
  struct Parts {
    const Operator<V>& embed;
    const Operator<V>& matrix;
    SharedOperator<V> inverse;
    const Operator<V>& extract;
    int refinements;
  };

  Pseudoinverse(Parts parts, int columns)
      : Operator<V>(parts.matrix.backend(), parts.matrix.ranks(), parts.extract.rows()),
        parts_(std::move(parts)),
        vectors_(this->backend(), 4 * parts_.matrix.rows() * columns) {}

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
    const Index size = parts_.matrix.rows();
    const auto panel = [&](int k) { return Columns<V>{vectors_.data() + k * size * y.count, size, y.count}; };
    const Columns<V> rhs = panel(0);
    const Columns<V> solution = panel(1);
    const Columns<V> residual = panel(2);
    const Columns<V> correction = panel(3);
    parts_.embed.apply(x, rhs, stopped);
    parts_.inverse->apply(rhs, solution, stopped);
    for (int step = 0; step < parts_.refinements; ++step) {
      find_residuals<V>(parts_.matrix, rhs, solution, residual, stopped);
      parts_.inverse->apply(residual, correction, stopped);
      add_columns<V>(this->backend(), {size, solution, 1, correction, solution, stopped});
    }
    parts_.extract.apply(solution, y, stopped);
  }

  int launches() const override { return (parts_.refinements + 1) * (parts_.inverse->launches() + 3); }
  bool can_be_captured() const override { return parts_.inverse->can_be_captured(); }

 private:
  Parts parts_;
  Buffer<V> vectors_;
};

/// Each of this rank's rows has a 1, in the columns from `first` on among the rank's own.
template <class T>
SparseMatrix<T> selection(const RowLayout& rows, const RowLayout& cols, Index first) {
  std::vector<Index> offsets(rows.local_rows() + 1);
  std::vector<Index> columns(rows.local_rows());
  std::iota(offsets.begin(), offsets.end(), 0);
  std::iota(columns.begin(), columns.end(), cols.first_row() + first);
  return SparseMatrix<T>::from_csr(rows, cols, offsets, columns, std::vector<T>(columns.size(), 1));
}

/// K, and the maps from its unknowns to those of B's rows and of its columns. A rank's unknowns are those of
/// its own rows of B, and then those of its own columns.
template <class T>
struct AugmentedMatrix {
  explicit AugmentedMatrix(const SparseMatrix<T>& tall)
      : layout(RowLayout::from_local_rows(
            tall.context(), tall.row_layout().local_rows() + tall.column_layout().local_rows())),
        to_rows(selection<T>(tall.row_layout(), layout, 0)),
        to_columns(selection<T>(tall.column_layout(), layout, tall.row_layout().local_rows())),
        alpha(selection<T>(tall.row_layout(), layout, 0)),
        whole(joined(multiply(adjoint(to_rows), multiply(tall, to_columns)))) {}

  DerivedMatrix<T> joined(const SparseMatrix<T>& upper_right) const {
    return add<T>(1, multiply(adjoint(to_rows), alpha), 1, add<T>(1, upper_right, 1, adjoint(upper_right)));
  }

  RowLayout layout;
  SparseMatrix<T> to_rows;
  SparseMatrix<T> to_columns;  ///< Its values are the columns' scales.
  SparseMatrix<T> alpha;       ///< α times `to_rows`.
  DerivedMatrix<T> whole;
};

template <class T>
class AugmentedSystem final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  explicit AugmentedSystem(const NodeInputs<T>& inputs)
      : inputs_(inputs), is_tall_(inputs.matrix->rows() > inputs.matrix->cols()) {}

  /// A solve with the factors has double precision, which leaves nothing to refine for a matrix in single.
  void follow_values() override {
    if (!child_) form_system();
    scale_columns();
    is_second_try_ = false;
    contraction_ = 0;
    const bool is_single = std::is_same_v<Real<T>, float>;
    const bool has_second_try = !is_single && surplus() <= most_surplus;
    try {
      factor(1);
      if (!is_single) contraction_ = error_of_a_solve();
      if (contraction_ <= weakest_contraction || !has_second_try) return;
    } catch (const FactorisationError& error) {
      if (!has_second_try || error.cause() == FactorisationError::Cause::not_finite) throw;
    }
    is_second_try_ = true;
    factor(small_alpha);
    contraction_ = error_of_a_solve();
    if (!(contraction_ <= weakest_contraction))
      refuse_rank("a trial solve with the augmented system has lost its digits");
  }

  bool updates_in_place() const override { return false; }

  SharedOperator<V> inverse(Orientation orientation, int columns) override {
    const bool is_least_squares = is_tall_ == (orientation == Orientation::plain);
    MatrixSource<T>& from = is_least_squares ? *to_rows_ : *to_columns_;
    MatrixSource<T>& to = is_least_squares ? *to_columns_ : *to_rows_;
    const auto product = [&](MatrixSource<T>& source) -> const Operator<V>& {
      source.reserve(columns);
      return source.exact();
    };
    return std::make_shared<Pseudoinverse<V>>(
        typename Pseudoinverse<V>::Parts{product(from.adjoint()), product(*whole_),
                                         child_->inverse(Orientation::plain, columns), product(to),
                                         refinements()},
        columns);
  }

  std::string remark() const override {
    const bool is_inexact = !is_second_try_ && !(contraction_ <= weakest_contraction);
    return joined_remarks(child_ ? child_->remark() : "",
                          is_inexact
                              ? fmt::format("the matrix is ill-conditioned or lacks full rank, and stable "
                                            "factors might hold a dense block of {} rows",
                                            surplus())
                              : "");
  }

  /// The inertia would be K's.
  std::optional<FactorSummary> factors() const override {
    std::optional<FactorSummary> summary = child_ ? child_->factors() : std::nullopt;
    if (summary) summary->inertia.reset();
    return summary;
  }

  std::string describe() const override {
    return fmt::format("the augmented system, with α = {:.1g} and {} steps of refinement\n",
                       is_second_try_ ? small_alpha : 1, refinements());
  }

 private:
  /// About √ε. The error in B⁺ that is due to α is about ε α² κ².
  static constexpr double small_alpha = 0x1p-27;
  static constexpr double weakest_contraction = 1e-2;
  /// With a small α, the surplus rows may end in one dense front.
  static constexpr Index most_surplus = 25'000;

  Index surplus() const { return std::abs(inputs_.matrix->rows() - inputs_.matrix->cols()); }

  /// A solve leaves an error of ρ ≈ κ²ε, and each step multiplies that by ρ, down to κε.
  int refinements() const {
    if (std::is_same_v<Real<T>, float>) return 0;
    const double rho =
        contraction_ < weakest_contraction ? std::max(contraction_, epsilon<V>) : weakest_contraction;
    return std::max(static_cast<int>(std::log(rho * epsilon<V>) / 2 / std::log(rho)), 1);
  }

  void form_system() {
    const MatrixSource<T>& a = *inputs_.matrix;
    squared_norms_ = a.split() ? derive_normal_diagonal(a.split(), !is_tall_)
                               : derive_normal_diagonal(a.storage(), !is_tall_);
    is_tall_ ? system_.emplace(a.handle()) : system_.emplace(adjoint(a.handle()));
    to_rows_ = make_matrix_source(system_->to_rows);
    to_columns_ = make_matrix_source(system_->to_columns);
    whole_ = make_matrix_source<T>(system_->whole);
    whole_->follow_values();
    no_hints_.emplace(whole_->column_layout());
    NodeInputs<T> own = inputs_.for_child({.options = inputs_.options}, *whole_, *no_hints_);
    own.is_scaled = true;
    child_ = make_preconditioner(own);
  }

  void scale_columns() {
    squared_norms_.refresh();
    const auto scale_for = [](T square) {
      return T(std::isnormal(std::real(square)) ? std::ldexp(Real<T>{1}, -std::ilogb(std::real(square)) / 2)
                                                : 1);
    };
    std::ranges::transform(squared_norms_.matrix->values().to_host(),
                           system_->to_columns.local_block().values().host_overwrite().begin(), scale_for);
    to_rows_->follow_values();
    to_columns_->follow_values();
  }

  void factor(double alpha) try {
    system_->alpha.local_block().values().set(static_cast<Real<T>>(alpha));
    system_->whole.refresh();
    whole_->follow_values();
    child_->follow_values();
    child_->inverse(Orientation::plain, 1);
  } catch (const FactorisationError& error) {
    if (error.cause() == FactorisationError::Cause::not_finite)
      throw FactorisationError(std::string("for the augmented system, ") + error.what(), error.cause(),
                               error.column());
    refuse_rank("the augmented system has lost a pivot");
  }

  [[noreturn]] void refuse_rank(const char* finding) const {
    const std::vector<T> squares = squared_norms_.matrix->values().to_host();
    const bool are_in_range =
        std::ranges::all_of(squares, [](T square) { return std::isnormal(std::real(square)); });
    throw FactorisationError(
        fmt::format("the matrix seems to lack full rank, which -ksp_type lsqr allows{}: {}",
                    are_in_range ? "" : ", or has entries whose squares are out of range", finding),
        FactorisationError::Cause::rank_deficient, 0);
  }

  /// For a solution whose entries are random, and about 1. Its norm is then near the largest relative error.
  double error_of_a_solve() {
    const AugmentedMatrix<T>& system = *system_;
    Vector<T> known = system.whole.input_vector();
    Vector<T> rhs = system.whole.output_vector();
    Vector<T> found = system.whole.input_vector();
    const auto keep_columns = [&](Vector<T>& vector) {
      const auto entries = vector.local().device_modify();
      whole_->backend().zero(entries.data(), {to_rows_->row_layout().local_rows() * Index{sizeof(T)}});
    };
    known.set_random(1, -1, 1);
    keep_columns(known);
    system.whole.multiply(known, rhs);
    child_->inverse(Orientation::plain, 1)
        ->apply({reinterpret_cast<const V*>(rhs.local().device_read().data())},
                {reinterpret_cast<V*>(found.local().device_overwrite().data())}, {});
    keep_columns(found);
    found.axpy(-1, known);
    return found.norm();
  }

  NodeInputs<T> inputs_;
  bool is_tall_;
  Derived<T> squared_norms_;
  std::optional<AugmentedMatrix<T>> system_;
  std::unique_ptr<MatrixSource<T>> to_rows_;
  std::unique_ptr<MatrixSource<T>> to_columns_;
  std::unique_ptr<MatrixSource<T>> whole_;
  std::optional<Hints<V>> no_hints_;
  OwnedNode<T> child_;
  bool is_second_try_ = false;
  double contraction_ = 0;
};

}  // namespace

template <class T>
OwnedNode<T> make_augmented_system(const NodeInputs<T>& inputs) {
  const PreconditionerType& type = type_of(inputs.options.preconditioner.value());
  if (!type.properties.is_exact() || !type.factors ||
      type.factors->matrix == FactorTraits::Matrix::definite) {
    throw InputError(
        fmt::format("the matrix is {} × {}, so preonly takes -pc_type ldlt or lu, not {}; try -ksp_type lsqr",
                    inputs.matrix->rows(), inputs.matrix->cols(), type.name));
  }
  return std::make_unique<AugmentedSystem<T>>(inputs);
}

#define RV_INSTANTIATE(T) template OwnedNode<T> make_augmented_system(const NodeInputs<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
