// -pc_type resolvent

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "ksp/criteria.hpp"
#include "operands/columns.hpp"
#include "pc/followed_pc.hpp"
#include "pc/hint_calls.hpp"
#include "pc/hooks.hpp"
#include "pc/singular_solve.hpp"
#include "support/scope_exit.hpp"
#include "support/text.hpp"
#include "types.hpp"

namespace resolvent::petsc {

namespace {

/// Under `preonly` a program expects a direct solver, for which PETSc's default of 1e-5 is too loose.
constexpr double loosest_solve = std::is_same_v<PetscReal, float> ? 1e-5 : 1e-8;

/// PETSc's prefixes for the solvers of subdomains, fields and levels.
bool is_part_of_preconditioner(PC pc) {
  const std::string prefix = "_" + with_prefix(as_object(pc), "-").substr(1);
  return std::ranges::any_of(std::array{"_sub_", "_fieldsplit_", "_mg_"},
                             [&](const char* part) { return prefix.find(part) != std::string::npos; });
}

/// PETSc does not read -ksp_rtol for `preonly`.
double tolerance_in_options(PC pc) {
  PetscReal given = loosest_solve;
  check(PetscOptionsGetReal(get(PetscObjectGetOptions, as_object(pc)), get(PCGetOptionsPrefix, pc),
                            "-ksp_rtol", &given, nullptr));
  return given >= 0 ? std::min<double>(given, loosest_solve) : loosest_solve;
}

bool only_applies(std::string_view method) { return method == KSPPREONLY || method == "none"; }

class ResolventPc final : public PcType {
 public:
  explicit ResolventPc(PC pc) : pc_(pc), followed_(pc) {}
  ResolventPc(const ResolventPc&) = delete;
  ResolventPc& operator=(const ResolventPc&) = delete;
  ~ResolventPc() override { std::ignore = withdraw_hint_calls(pc_); }

  void set_from_options() override {
    loosest_ = tolerance_ = tolerance_in_options(pc_);
    const std::string* method = followed_.read_options().petscs_value("-ksp_type");
    if (method == nullptr || last_alone_) return;
    if (*method == type_name) {
      is_placeholder = true;
    } else {
      last_alone_ = only_applies(*method);
    }
  }

  /// PETSc sets up whenever the matrix has changed, unless the preconditioner is to lag. A PC cannot see its
  /// KSP, so until it knows whether it is to solve or to precondition, it builds only what the options name.
  void set_up() override {
    hints.are_splits_settled = true;
    followed_.outdate();
    solver_ = nullptr;
    forget_failure();
    if (is_placeholder || !has_entries(followed_.operators().second)) return;
    const bool was_alone = std::exchange(is_alone_, last_alone_.value_or(false));
    const ScopeExit restore([&] { return end_use(was_alone); });
    resetting_on_error([&] {
      follow_source();
      if (last_alone_ || (settings().fixes_preconditioner() && !settings().has_method_options())) build();
    });
  }

  /// The KSP may have another type by now, which only KSPSolve() goes on to show.
  void expect_solve() override { last_alone_.reset(); }

  void begin_solve(KSP ksp) override {
    if (!followed_.has_read_options()) set_from_options();
    is_placeholder = has_type(ksp, type_name);
    if (is_placeholder) return;
    last_alone_ = only_applies(get(KSPGetType, ksp));
    begin_use(*last_alone_);
    // After a failure PETSc would start from an infinite x.
    set_progress(ksp, 0, 0, KSP_CONVERGED_ITERATING);
    if (is_alone_) tolerance_ = std::min(limits_of(ksp).relative, loosest_);
    const bool iterates_on_matrix = !is_alone_ && form_of(ksp) == Form::plain;
    const auto [matrix, source] = followed_.operators();
    MatNullSpace adjoint_null_space = iterates_on_matrix ? matrix_adjoint_.follow(matrix) : nullptr;
    project_rhs(ksp, adjoint_null_space);
    // Older releases of PETSc take from b what the second matrix names, so that the b solved for is in doubt.
    const bool knows_rhs = adjoint_null_space != nullptr || get(MatGetTransposeNullSpace, source) == nullptr;
    confirms_ = iterates_on_matrix && knows_rhs && get(MatGetNullSpace, matrix) != nullptr;
  }

  void end_solve(KSP ksp) override {
    if (has_type(ksp, type_name)) return;
    if (confirms_ && !confirm_success(ksp)) {
      failure_ =
          "b is not in the range of the singular matrix; give the null space of its transpose with "
          "MatSetTransposeNullSpace()";
    }
    restore_rhs(ksp);
    check(end_use(false));
  }

  /// M⁻¹r can be huge along the null space, so that the solver's one removal leaves a part.
  void apply(Vec r, Vec z, Form form) override {
    const ScopeExit forget([&] {
      models_ = {};
      return PetscErrorCode{};
    });
    models_ = form == Form::plain ? VectorModels{z, r} : VectorModels{r, z};
    apply_to<Vector<Number>>(r, z, form);
    if (MatNullSpace space = solutions_null_space(followed_.operators().second, form))
      check(MatNullSpaceRemove(space, z));
  }

  /// KSPMatSolve() does not say which method calls. That may be `preonly`, and a solve suits the others too.
  void apply_to_columns(Mat r, Mat z, Form form) override {
    const ScopeExit restore([this, was_alone = is_alone_] { return end_use(was_alone); });
    begin_use(last_alone_.value_or(true));
    apply_to<DenseMatrix<Number>>(r, z, form);
    if (MatNullSpace space = solutions_null_space(followed_.operators().second, form))
      for_each_column(r, z, [&](Vec /*input*/, Vec output) { check(MatNullSpaceRemove(space, output)); });
  }

  void view(PetscViewer viewer) const override {
    std::string text = followed_.view();
    if (report_) text += describe(*report_);
    if (!failure_.empty()) text += "failed: " + failure_;
    print_lines(viewer, text);
  }

  void reset() override {
    drop_system();
    hints = {.version = hints.version + 1};
  }

 private:
  const Settings& settings() const { return followed_.settings(); }

  void drop_system() {
    solver_ = nullptr;
    followed_.drop_system();
    report_.reset();
  }

  /// The work may have seen a change that it then failed to follow.
  template <class Work>
  void resetting_on_error(Work work) try {
    work();
  } catch (...) {
    drop_system();
    throw;
  }

  void forget_failure() {
    report_.reset();
    failure_.clear();
    check(PCSetFailedReason(pc_, PC_NOERROR));
  }

  /// An earlier failure may have been that of one b. A lost pivot is met again. PETSc misses some changes,
  /// such as that to a block of a NEST, which a solve with no method around it must not.
  void begin_use(bool is_alone) {
    is_alone_ = is_alone;
    solver_ = nullptr;
    forget_failure();
    if (followed_.has_system() && solves() && get(PCGetReusePreconditioner, pc_) == PETSC_FALSE)
      followed_.outdate();
  }

  PetscErrorCode end_use(bool was_alone) {
    is_alone_ = was_alone;
    solver_ = nullptr;
    return PetscErrorCode{};
  }

  /// Inside another preconditioner, `preonly` with a named one is how PETSc's users ask for one application.
  bool solves() const {
    return is_alone_ && (settings().has_method_options() || !settings().fixes_preconditioner() ||
                         !is_part_of_preconditioner(pc_));
  }

  void follow_source() {
    if (!followed_.has_read_options()) set_from_options();
    followed_.follow(models_, is_placeholder);
  }

  Solver<Number>& solver() {
    if (solver_ != nullptr && hints_version_ == hints.version) return *solver_;
    follow_source();
    if (settings().has_method_options() && !is_alone_ && !is_placeholder) {
      throw InputError(
          "the -resolvent_ksp_ options would have no effect without -ksp_type resolvent or -ksp_type "
          "preonly");
    }
    hints_version_ = hints.version;
    solver_ = &followed_.solver_for(hints, solves(), tolerance_);
    return *solver_;
  }

  void build() try {
    if (solves()) return solver().set_up();
    DenseMatrix<Number> none(followed_.system().rhs_layout(Form::plain), 0);
    DenseMatrix<Number> results(followed_.system().solution_layout(Form::plain), 0);
    solver().precondition(none, results);
  } catch (const FactorisationError&) {  // NOLINT(*-empty-catch): the first use meets it again.
  }

  template <class Operand, class Handle>
  void apply_to(Handle r, Handle z, Form form) {
    resetting_on_error([&] {
      Solver<Number>& ready = solver();
      reading(followed_.system().rhs_layout(form), r, [&](const Operand& input) {
        modifying(followed_.system().solution_layout(form), z, [&](Operand& output) {
          const PCFailedReason reason =
              solves() ? keep(ready.solve(input, output, form)) : precondition(ready, input, output, form);
          if (reason == PC_NOERROR) return;
          // As with PETSc's own factors, a failure is no error: the KSP meets the infinity, or asks for the
          // reason.
          check(PCSetFailedReason(pc_, reason));
          output.set(std::numeric_limits<PetscReal>::infinity());
        });
      });
    });
  }

  template <class Operand>
  PCFailedReason precondition(Solver<Number>& ready, const Operand& r, Operand& z, Form form) try {
    ready.precondition(r, z, form);
    return PC_NOERROR;
  } catch (const FactorisationError& error) {
    failure_ = error.what();
    return PC_FACTOR_NUMERIC_ZEROPIVOT;
  }

  /// The report that stays is that of the first failure.
  PCFailedReason keep(const Report& report) {
    if (!report_ || report_->converged()) report_ = report;
    if (report.converged()) return PC_NOERROR;
    return report.reason == StopReason::singular ? PC_FACTOR_NUMERIC_ZEROPIVOT : PC_SUBPC_ERROR;
  }

  PCFailedReason keep(const std::vector<Report>& reports) {
    if (reports.empty()) return PC_NOERROR;
    const auto failed = std::ranges::find(reports, false, &Report::converged);
    return keep(failed != reports.end() ? *failed : reports.back());
  }

  PC pc_;
  FollowedPc followed_;
  VectorModels models_;               // Those of the call under way.
  Solver<Number>* solver_ = nullptr;  // Null until it suits the current use.
  Index hints_version_ = 0;           // That it has.
  bool is_alone_ = false;             // Whether no Krylov method will improve on the result.
  std::optional<bool> last_alone_;    // The same for the last solve, or as the options foretell.
  double loosest_ = loosest_solve;    // As the options have it.
  double tolerance_ = loosest_solve;
  AdjointNullSpace matrix_adjoint_;
  bool confirms_ = false;  // Whether the solve under way is singular, and its success is to be checked.
  std::optional<Report> report_;
  std::string failure_;
};

}  // namespace

PetscErrorCode PCCreate_Resolvent(PC pc) {
  return for_petsc([&] {
    install(pc, std::make_unique<ResolventPc>(pc));
    answer_hint_calls(pc);
  });
}

}  // namespace resolvent::petsc
