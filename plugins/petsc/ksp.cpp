// -ksp_type resolvent

#include <cmath>
#include <string_view>
#include <tuple>

#include "device.hpp"
#include "types.hpp"
#include "watch.hpp"

namespace resolvent::petsc {

namespace {

/// A program can change values on the host without PETSc's count of changes, by MatRetrieveValues() or
/// through an array of its own, and PETSc's solvers then see them.
std::size_t checksum_of_values(Mat block) {
  if (block == nullptr || !has_type(block, MATSEQAIJ)) return 0;
  MatInfo info;
  check(MatGetInfo(block, MAT_LOCAL, &info));
  const PetscScalar* values = get(MatSeqAIJGetArrayRead, block);
  const std::size_t bytes = static_cast<std::size_t>(info.nz_used) * sizeof(PetscScalar);
  const std::size_t checksum = std::hash<std::string_view>()({reinterpret_cast<const char*>(values), bytes});
  check(MatSeqAIJRestoreArrayRead(block, &values));
  return checksum;
}

/// Tells whether a matrix's values may have changed since the last look.
class ValueTracker {
 public:
  bool has_changed(Mat matrix) {
    // A program may also write to a parallel matrix's blocks, on some ranks only.
    const Blocks blocks = blocks_of(matrix);
    const PetscObjectState off_rank = blocks.off_rank != nullptr ? state_of(blocks.off_rank) : 0;
    const std::tuple now(get(PetscObjectGetId, as_object(matrix)),
                         state_of(matrix) + state_of(blocks.local) + off_rank,
                         checksum_of_values(blocks.local), checksum_of_values(blocks.off_rank));
    return on_any_rank(matrix, std::exchange(seen_, now) != now);
  }

 private:
  std::tuple<PetscObjectId, PetscObjectState, std::size_t, std::size_t> seen_{-1, 0, 0, 0};
};

/// A solver's tolerances are fixed when it is made, while inexact Newton changes them at each step. So a
/// solver that is to ‖r‖ ≤ 1 is given s b, for a power of two s ≥ 1 / max(rtol ‖b‖, atol), which rounds
/// nothing. Empty where that would not do: least squares has another test, and s b must not overflow.
std::optional<PetscReal> scale_for(Tolerances tolerances, double rhs_norm, Mat matrix) {
  PetscInt rows = 0;
  PetscInt cols = 0;
  check(MatGetSize(matrix, &rows, &cols));
  if (rows > cols) return std::nullopt;
  if (rhs_norm == 0) return 1;
  const double goal = std::max(tolerances.relative * rhs_norm, tolerances.absolute);
  const auto scale = static_cast<PetscReal>(std::exp2(-std::floor(std::log2(goal))));
  const bool is_safe = std::isnormal(scale) && scale * rhs_norm < std::pow(PETSC_MACHINE_EPSILON, -2);
  return is_safe ? std::optional(scale) : std::nullopt;
}

Report solve_scaled(Solver<Number>& solver, const Vector<Number>& b, Vector<Number>& x, PetscReal scale) {
  if (scale == 1) return solver.solve(b, x);
  Vector<Number> scaled_b = b.duplicate();
  Vector<Number> scaled_x = x.duplicate();
  scaled_b.scale(scale);
  scaled_x.scale(scale);
  Report report = solver.solve(scaled_b, scaled_x);
  x.axpby(1 / scale, scaled_x, 0);
  return report;
}

class ResolventKsp final : public KspType {
 public:
  explicit ResolventKsp(KSP ksp) : ksp_(ksp) {}

  void set_from_options() override {
    Settings settings = read_settings(as_object(ksp_));
    if (settings.text != settings_.text) reset();
    settings_ = std::move(settings);
  }

  void solve() override {
    if (solves_transpose(ksp_)) throw Unsupported("KSPSolveTranspose() needs -ksp_use_explicittranspose");
    try {
      solve_until_stopped(follow_operators());
    } catch (...) {
      reset();  // It may have seen a change that it then failed to follow.
      throw;
    }
  }

  void view(PetscViewer viewer) const override {
    std::string text = state_ ? state_->system.view() : "not yet set up\n";
    if (state_ && state_->report) {
      const Report& report = *state_->report;
      text += "last solve: " + std::string(explain(report.reason)) + "\n";
      if (!report.detail.empty()) text += "  " + report.detail + "\n";
    }
    print_lines(viewer, text);
  }

  void reset() override { state_.reset(); }

  void require_solution() const override {
    if (state_ && state_->is_solving)
      throw Unsupported(
          "the iterate is not available to monitors and convergence tests, only its residual's norm");
  }

 private:
  struct State {
    System system;
    ValueTracker matrix_values{};
    ValueTracker preconditioner_values{};
    bool adjoint_shares_null_space = false;
    NullSpaceKey examined_null_space{};
    std::optional<Tolerances> first_tolerances{};
    bool tolerances_vary = false;
    bool keeps_preconditioner = false;
    bool is_solving = false;
    std::optional<Report> report{};
  };

  /// The PC, unless it stands for our own.
  PC petscs_preconditioner() const {
    PC pc = get(KSPGetPC, ksp_);
    if (has_type(pc, type_name)) return nullptr;
    if (settings_.fixes_preconditioner()) {
      throw InputError(
          std::string("the -resolvent_ options ask for one preconditioner, but the PC has the type ") +
          get(PCGetType, pc));
    }
    return pc;
  }

  MatNullSpace follow_adjoint_null_space(Mat matrix, bool values_are_new) {
    if (MatNullSpace given = get(MatGetTransposeNullSpace, matrix)) return given;
    MatNullSpace own = get(MatGetNullSpace, matrix);
    if (std::exchange(state_->examined_null_space, key_of(own)) != key_of(own) || values_are_new)
      state_->adjoint_shares_null_space = adjoint_annihilates(matrix, own);
    return state_->adjoint_shares_null_space ? own : nullptr;
  }

  Request follow_operators() {
    Request request{.petscs_preconditioner = petscs_preconditioner()};
    Mat other = nullptr;
    check(KSPGetOperators(ksp_, &request.matrix, &other));
    if (!state_) {
      state_.emplace(State{System(open_context(settings_.place, request.matrix, get(KSPGetRhs, ksp_)),
                                  settings_.options, Storage::shared)});
    }
    const bool values_are_new = state_->matrix_values.has_changed(request.matrix);
    state_->system.follow_matrix(request.matrix, values_are_new);

    // The automatic choice judges the system's own matrix.
    if (other != request.matrix && settings_.fixes_preconditioner() &&
        settings_.options.preconditioner != Preconditioner::none) {
      request.preconditioner_matrix = other;
      const bool lags = get(KSPGetReusePreconditioner, ksp_) == PETSC_TRUE;
      state_->system.follow_preconditioner_matrix(other,
                                                  !lags && state_->preconditioner_values.has_changed(other));
    }
    request.adjoint_null_space = follow_adjoint_null_space(request.matrix, values_are_new);
    request.near_null_space = near_null_space(request.matrix, other);
    return request;
  }

  void solve_until_stopped(Request request) {
    PetscReal relative = 0;
    PetscReal absolute = 0;
    PetscInt max_iterations = 0;
    check(KSPGetTolerances(ksp_, &relative, &absolute, nullptr, &max_iterations));
    request.tolerances = {relative, absolute};
    request.max_iterations = max_iterations;
    if (!state_->first_tolerances) state_->first_tolerances = request.tolerances;
    state_->tolerances_vary |=
        request.tolerances != state_->first_tolerances || convergence_test(ksp_) == Test::programs;

    const double rhs_norm = norm_outside(request.adjoint_null_space, get(KSPGetRhs, ksp_));
    Watch watch(ksp_, rhs_norm, request.tolerances, max_iterations);
    bool from_zero = get(KSPGetInitialGuessNonzero, ksp_) == PETSC_FALSE;
    while (!watch.conclude(run(request, rhs_norm, std::exchange(from_zero, false), watch))) {
      constexpr double tightening = 1.0 / 16;
      request.tolerances = {tightening * request.tolerances.relative,
                            tightening * request.tolerances.absolute};
    }
    // The solver knows its vectors, but not a function given with MatNullSpaceSetFunction().
    if (MatNullSpace space = get(MatGetNullSpace, request.matrix))
      check(MatNullSpaceRemove(space, get(KSPGetSolution, ksp_)));
  }

  const Report& run(Request request, double rhs_norm, bool from_zero, Watch& watch) {
    const auto scale =
        state_->tolerances_vary ? scale_for(request.tolerances, rhs_norm, request.matrix) : std::nullopt;
    if (scale) request.tolerances = {.relative = 0, .absolute = 1};
    Solver<Number>& solver = state_->system.solver_for(request);
    const bool keeps = get(KSPGetReusePreconditioner, ksp_) == PETSC_TRUE;
    if (std::exchange(state_->keeps_preconditioner, keeps) || keeps)
      solver.set_reuse(keeps ? Reuse::keep : settings_.options.multigrid.reuse.value_or(Reuse::refresh));
    watch.attach(solver);

    state_->is_solving = true;
    const SparseMatrix<Number>& matrix = state_->system.matrix();
    reading(matrix.row_layout(), get(KSPGetRhs, ksp_), [&](const Vector<Number>& b) {
      modifying(matrix.column_layout(), get(KSPGetSolution, ksp_), [&](Vector<Number>& x) {
        if (from_zero) x.set(0);
        state_->report = solve_scaled(solver, b, x, scale.value_or(1));
      });
    });
    state_->is_solving = false;
    return *state_->report;
  }

  KSP ksp_;
  Settings settings_;
  std::optional<State> state_;
};

}  // namespace

PetscErrorCode KSPCreate_Resolvent(KSP ksp) {
  return for_petsc([&] {
    install(ksp, std::make_unique<ResolventKsp>(ksp));
    check(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_RIGHT, 3));
    check(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_LEFT, 2));
    check(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_RIGHT, 1));
    check(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_LEFT, 1));
    // PETSc would otherwise build its default, or the program's, for nothing. Ours builds nothing until it is
    // applied.
    if (!option_of(as_object(ksp), "-pc_type")) check(PCSetType(get(KSPGetPC, ksp), type_name));
    // PETSc's monitor would ask for each iterate.
    rename_option(as_object(ksp), "-ksp_monitor_true_residual", "-resolvent_ksp_monitor_true_residual");
  });
}

}  // namespace resolvent::petsc
