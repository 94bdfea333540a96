// -pc_factor_mat_solver_type resolvent

#include <limits>

#include "factor/rank_factors.hpp"
#include "operands/columns.hpp"
#include "operands/counted_sums.hpp"
#include "operands/followed_matrix.hpp"
#include "support/device.hpp"
#include "support/ranks.hpp"
#include "support/text.hpp"
#include "types.hpp"

namespace resolvent::petsc {

namespace {

std::vector<Index> indices_in(IS list) {
  const PetscInt* indices = get(ISGetIndices, list);
  std::vector<Index> copy(indices, indices + get(ISGetLocalSize, list));
  check(ISRestoreIndices(list, &indices));
  return copy;
}

bool is_dense(Mat matrix) {
  PetscBool matches = PETSC_FALSE;
  check(PetscObjectBaseTypeCompareAny(as_object(matrix), &matches, MATSEQDENSE, MATMPIDENSE, ""));
  return matches == PETSC_TRUE;
}

/// PETSc lets right-hand sides be sparse, or be the matrix that is to hold the solutions.
Owned<Mat> dense_apart_from(Mat b, Mat x) {
  if (is_dense(b) && b != x) return referenced(b);
  Mat copy = nullptr;
  check(b == x ? MatDuplicate(b, MAT_COPY_VALUES, &copy)
               : MatConvert(b, MATDENSE, MAT_INITIAL_MATRIX, &copy));
  return Owned<Mat>(copy);
}

/// It has a copy of the matrix, which a program may change or destroy while it keeps the factors.
class ResolventFactors final : public FactorType {
 public:
  ResolventFactors(Mat factors, MatFactorType kind) : kind_(kind), owner_(factors) {}

  void analyse(Mat matrix, IS order, const MatFactorInfo& info) override {
    if (!has_entries(matrix))
      throw Unsupported(std::string("this matrix of type ") + get(MatGetType, matrix) +
                        " has no entries to factor");
    factors_.reset();
    is_factored_ = false;
    const Settings settings = read_settings(as_object(owner_));
    plan_ = plan_from_options(owner_, kind_, matrix, settings);
    if (order != nullptr && !plan_.options.ordering && size_of(ranks_) == 1)
      plan_.options.order = indices_in(order);
    if (!context_) context_ = KeptContext().open(settings.place, matrix);
    matrix_.take(*context_, matrix);
    factors_.emplace(ranks_, matrix_.matrix(), with_info(plan_, info));
  }

  void factor(Mat matrix, const MatFactorInfo& info) override {
    if (!context_) throw InputError("the symbolic factorisation must come before the numeric one");
    is_factored_ = false;
    failure_.clear();
    count_sums_into(matrix);
    FactorPlan plan = with_info(plan_, info);
    if (matrix_.take(*context_, matrix) == Change::pattern || !factors_ || factors_->plan() != plan)
      factors_.emplace(ranks_, matrix_.matrix(), std::move(plan));
    try {
      factors_->factor();
    } catch (const FactorisationError& error) {
      failure_ = error.what();
      throw;
    }
    is_factored_ = true;
  }

  void solve(Vec b, Vec x, Form form) override { solve_for<Vector<Number>>(b, x, form); }

  void solve_columns(Mat b, Mat x, Form form) override {
    if (!is_dense(x)) throw InputError("the matrix for the solutions must be dense");
    solve_for<DenseMatrix<Number>>(dense_apart_from(b, x).get(), x, form);
  }

  Inertia inertia() const override {
    if (!failure_.empty())
      throw InputError("there is no inertia, since the factorisation failed: " + failure_);
    if (is_factored_ && factors_->inertia()) return *factors_->inertia();
    throw Unsupported("the inertia needs Cholesky factors of a Hermitian matrix, in full precision");
  }

  FactorSize size() const override { return factors_ ? factors_->size() : FactorSize{}; }

  void view(PetscViewer viewer) const override {
    if (!factors_) return;
    print_lines(viewer,
                describe(*context_) + factors_->view() + (failure_.empty() ? "" : "failed: " + failure_));
  }

 private:
  /// After a lost pivot x is infinite, as with PETSc's own factors.
  template <class Operand, class Handle>
  void solve_for(Handle b, Handle x, Form form) {
    if (!is_factored_ && failure_.empty())
      throw InputError("the numeric factorisation must come before a solve");
    const RowLayout rows = matrix_.matrix().row_layout();
    reading(rows, b, [&](const Operand& given) {
      modifying(rows, x, [&](Operand& found) {
        is_factored_ ? factors_->solve(given, found, form)
                     : found.set(std::numeric_limits<PetscReal>::infinity());
      });
    });
  }

  MatFactorType kind_;
  Mat owner_;
  MPI_Comm ranks_ = ranks_of(owner_);
  std::optional<Context> context_;
  FactorPlan plan_;
  FollowedMatrix matrix_{Storage::copied};
  std::optional<RankFactors> factors_;
  bool is_factored_ = false;
  std::string failure_;
};

PetscErrorCode MatGetFactor_Resolvent(Mat matrix, MatFactorType kind, Mat* factors) {
  return for_petsc([&] {
    *factors =
        make_factor_matrix(matrix, kind, [](Mat owner, MatFactorType of) -> std::unique_ptr<FactorType> {
          return std::make_unique<ResolventFactors>(owner, of);
        });
  });
}

}  // namespace

/// PETSc takes each name for all the types that start with it, such as `seqaijcusparse`.
void register_factor_package() {
  for (const char* type : {MATSEQAIJ, MATMPIAIJ, MATSEQBAIJ, MATMPIBAIJ, MATSEQSBAIJ, MATMPISBAIJ, MATSEQSELL,
                           MATMPISELL, MATSEQDENSE, MATMPIDENSE, MATSEQKAIJ, MATMPIKAIJ, MATNEST, MATIS}) {
    for (const MatFactorType kind : {MAT_FACTOR_LU, MAT_FACTOR_CHOLESKY, MAT_FACTOR_ILU, MAT_FACTOR_ICC})
      check(MatSolverTypeRegister(type_name, type, kind, MatGetFactor_Resolvent));
  }
}

}  // namespace resolvent::petsc
