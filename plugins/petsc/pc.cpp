// -pc_type resolvent

#include <algorithm>
#include <array>
#include <limits>

#include "device.hpp"
#include "ksp_hooks.hpp"
#include "pc_hooks.hpp"
#include "scope_exit.hpp"
#include "singular_solve.hpp"
#include "system.hpp"
#include "types.hpp"

namespace resolvent::petsc {

namespace {

/// Under `preonly` a program expects a direct solver, for which PETSc's default of 1e-5 is too loose.
constexpr double loosest_solve = std::is_same_v<PetscReal, float> ? 1e-5 : 1e-8;

/// PETSc's prefixes for the solvers of subdomains, fields and levels.
bool is_part_of_preconditioner(PC pc) {
  const char* given = get(PCGetOptionsPrefix, pc);
  const std::string prefix = std::string("_") + (given != nullptr ? given : "");
  return std::ranges::any_of(std::array{"_sub_", "_fieldsplit_", "_mg_"},
                             [&](const char* part) { return prefix.find(part) != std::string::npos; });
}

class ResolventPc final : public PcType {
 public:
  explicit ResolventPc(PC pc) : pc_(pc) {}

  /// PETSc sets up whenever the matrix has changed, unless the preconditioner is to lag. The work waits for
  /// the first use, since under -ksp_type resolvent there is none.
  void set_up() override {
    is_followed_ = false;
    solver_ = nullptr;
    forget_failure();
  }

  void begin_solve(KSP ksp) override {
    if (has_type(ksp, type_name)) return;
    set_alone(has_type(ksp, KSPPREONLY) || has_type(ksp, "none"));
    set_progress(ksp, 0, 0,
                 KSP_CONVERGED_ITERATING);  // After a failure PETSc would start from an infinite x.
    if (is_alone_) {
      PetscReal relative = 0;
      check(KSPGetTolerances(ksp, &relative, nullptr, nullptr, nullptr));
      tolerance_ = std::min<double>(relative, loosest_solve);
    }
    const auto [matrix, source] = operators();
    MatNullSpace adjoint_null_space = is_alone_ ? nullptr : matrix_adjoint_.follow(matrix);
    project_rhs(ksp, adjoint_null_space);
    // Older releases of PETSc take from b what the second matrix names, so that the b solved for is in doubt.
    const bool knows_rhs = adjoint_null_space != nullptr || get(MatGetTransposeNullSpace, source) == nullptr;
    confirms_ = !is_alone_ && knows_rhs && get(MatGetNullSpace, matrix) != nullptr;
  }

  void end_solve(KSP ksp) override {
    if (has_type(ksp, type_name)) return;
    if (confirms_ && !confirm_success(ksp)) {
      failure_ =
          "b is not in the range of the singular matrix; give the null space of its transpose with "
          "MatSetTransposeNullSpace()";
    }
    restore_rhs(ksp);
    is_alone_ = false;
    solver_ = nullptr;
  }

  void apply(Vec r, Vec z) override try {
    if (solver_ == nullptr) solver_ = &follow_operators(r);
    reading(system_->matrix().row_layout(), r, [&](const Vector<Number>& input) {
      modifying(system_->matrix().column_layout(), z, [&](Vector<Number>& output) {
        if (solves()) return solve(input, output);
        precondition(input, output);
      });
    });
    // M⁻¹r can be huge along the null space, so that one removal leaves a part. Nor does the solver know a
    // function given with MatNullSpaceSetFunction().
    if (MatNullSpace space = get(MatGetNullSpace, operators().second)) check(MatNullSpaceRemove(space, z));
  } catch (...) {
    reset();  // It may have seen a change that it then failed to follow.
    throw;
  }

  /// KSPMatSolve() does not say which method calls. That may be `preonly`, and a solve suits the others too.
  void apply_to_columns(Mat r, Mat z) override {
    set_alone(true);
    const ScopeExit restore([&] {
      solver_ = nullptr;
      is_alone_ = false;
      return PetscErrorCode{};
    });
    PetscInt columns = 0;
    check(MatGetSize(r, nullptr, &columns));
    for (PetscInt j = 0; j < columns; ++j) {
      Vec input = nullptr;
      Vec output = nullptr;
      check(MatDenseGetColumnVecRead(r, j, &input));
      const ScopeExit restore_input([&] { return MatDenseRestoreColumnVecRead(r, j, &input); });
      check(MatDenseGetColumnVec(z, j, &output));
      const ScopeExit restore_output([&] { return MatDenseRestoreColumnVec(z, j, &output); });
      apply(input, output);
    }
  }

  void view(PetscViewer viewer) const override {
    std::string text = system_ ? system_->view() : "not applied on its own\n";
    if (report_) {
      text += describe(*report_);
    } else if (const auto method = text.find("method:"); method != std::string::npos) {
      text.erase(method, text.find("preconditioner:") - method);  // It is PETSc's.
    }
    if (!failure_.empty()) text += "failed: " + failure_;
    print_lines(viewer, text);
  }

  void reset() override {
    is_followed_ = false;
    solver_ = nullptr;
    system_.reset();
    report_.reset();
  }

 private:
  /// The system's matrix, and the preconditioner's.
  std::pair<Mat, Mat> operators() const {
    std::pair<Mat, Mat> matrices;
    check(PCGetOperators(pc_, &matrices.first, &matrices.second));
    return matrices;
  }

  void forget_failure() {
    report_.reset();
    failure_.clear();
    check(PCSetFailedReason(pc_, PC_NOERROR));
  }

  /// An earlier failure may have been that of one b. A lost pivot is met again.
  void set_alone(bool is_alone) {
    is_alone_ = is_alone;
    solver_ = nullptr;
    forget_failure();
  }

  bool names_method_options() const { return settings_.text.find(" -ksp_") != std::string::npos; }

  /// Inside another preconditioner, `preonly` with a named one is how PETSc's users ask for one application.
  bool solves() const {
    return is_alone_ &&
           (names_method_options() || !settings_.fixes_preconditioner() || !is_part_of_preconditioner(pc_));
  }

  Solver<Number>& follow_operators(Vec r) {
    const auto [matrix, source] = operators();
    if (!is_followed_) {
      const Settings before = std::exchange(settings_, read_settings(as_object(pc_)));
      if (!system_ || settings_.text != before.text)
        system_.emplace(open_context(settings_.place, source, r), settings_.options, Storage::copied);
      system_->follow_matrix(source, true);
      is_followed_ = true;
    }
    if (names_method_options() && !is_alone_ && option_of(as_object(pc_), "-ksp_type") != type_name) {
      throw InputError(
          "the -resolvent_ksp_ options would have no effect without -ksp_type resolvent or -ksp_type "
          "preonly");
    }
    return system_->solver_for({.matrix = source,
                                .adjoint_null_space = solves() ? source_adjoint_.follow(source) : nullptr,
                                .near_null_space = near_null_space(matrix, source),
                                .tolerances = {.relative = tolerance_},
                                .max_iterations = settings_.options.max_iterations});
  }

  /// As with PETSc's own factors, a failure is no error: the KSP meets the infinity, or asks for the reason.
  void fail(PCFailedReason reason, Vector<Number>& z) {
    check(PCSetFailedReason(pc_, reason));
    z.set(std::numeric_limits<PetscReal>::infinity());
  }

  void precondition(const Vector<Number>& r, Vector<Number>& z) try {
    solver_->precondition(r, z);
  } catch (const FactorisationError& error) {
    failure_ = error.what();
    fail(PC_FACTOR_NUMERIC_ZEROPIVOT, z);
  }

  /// Among several columns, the report that stays is that of the first failure.
  void solve(const Vector<Number>& b, Vector<Number>& x) {
    x.set(0);
    Report report = solver_->solve(b, x);
    if (!report.converged())
      fail(report.reason == StopReason::singular ? PC_FACTOR_NUMERIC_ZEROPIVOT : PC_SUBPC_ERROR, x);
    if (!report_ || report_->converged()) report_ = std::move(report);
  }

  PC pc_;
  Settings settings_;
  std::optional<System> system_;
  bool is_followed_ = false;          // Whether the system has the values of the latest set-up.
  Solver<Number>* solver_ = nullptr;  // Null until it suits the current use.
  bool is_alone_ = false;             // Whether no Krylov method will improve on the result.
  double tolerance_ = loosest_solve;
  AdjointNullSpace matrix_adjoint_;
  AdjointNullSpace source_adjoint_;
  bool confirms_ = false;  // Whether the solve under way is singular, and its success is to be checked.
  std::optional<Report> report_;
  std::string failure_;
};

}  // namespace

PetscErrorCode PCCreate_Resolvent(PC pc) {
  return for_petsc([&] { install(pc, std::make_unique<ResolventPc>(pc)); });
}

}  // namespace resolvent::petsc
