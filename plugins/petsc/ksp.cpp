// -ksp_type resolvent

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

const char* describe_test(KSP ksp) {
  if (convergence_test(ksp) == Test::none) return "test: none\n";
  return asks_for_plain_norm(ksp) ? "test: the residual alone\n"
                                  : "test: the residual, the equilibrated residual and the estimated error\n";
}

class ResolventKsp final : public KspType {
 public:
  explicit ResolventKsp(KSP ksp) : ksp_(ksp) {}

  void set_from_options() override {
    Settings settings = read_settings(as_object(ksp_));
    if (settings.text != settings_.text) reset();
    settings_ = std::move(settings);
  }

  /// The work waits for the first solve.
  void set_up() override { has_new_operators_ = true; }

  void solve() override {
    require_forward_solve();
    try {
      solve_until_stopped(follow_operators());
    } catch (...) {
      reset();  // It may have seen a change that it then failed to follow.
      throw;
    }
  }

  void view(PetscViewer viewer) const override {
    std::string text = state_ ? state_->system.view() : "not yet set up\n";
    text += describe_test(ksp_);
    if (state_ && state_->report) text += describe(*state_->report);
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
    AdjointNullSpace adjoint_null_space{};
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

  /// KSPSolveTranspose() sets its explicit Aᵀ as the operator each time. So if that is left from an earlier
  /// solve, the call is a KSPSolve() that means A.
  void require_forward_solve() {
    if (solves_transpose(ksp_))
      throw Unsupported(
          "KSPSolveTranspose() is unsupported; give MatTranspose()'s result to a KSP of its own");
    Mat matrix = nullptr;
    check(KSPGetOperators(ksp_, &matrix, nullptr));
    if (!std::exchange(has_new_operators_, false) && matrix == lingering_transpose(ksp_)) {
      throw InputError(
          "-ksp_use_explicittranspose has left the transpose in the matrix's place; call "
          "KSPSetOperators() after KSPSolveTranspose()");
    }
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
    request.adjoint_null_space = state_->adjoint_null_space.follow(request.matrix, values_are_new);
    request.near_null_space = near_null_space(request.matrix, other);
    return request;
  }

  void solve_until_stopped(Request request) {
    Vec b = get(KSPGetRhs, ksp_);
    MatNullSpace beyond_range = request.adjoint_null_space;
    Watch watch(ksp_, beyond_range != nullptr ? norm_of(part_outside(beyond_range, b).get()) : norm_of(b));
    bool from_zero = get(KSPGetInitialGuessNonzero, ksp_) == PETSC_FALSE;
    do {
      watch.set_goal(request);
    } while (!watch.conclude(run(request, std::exchange(from_zero, false), watch)));
    // The solver knows its vectors, but not a function given with MatNullSpaceSetFunction().
    if (MatNullSpace space = get(MatGetNullSpace, request.matrix))
      check(MatNullSpaceRemove(space, get(KSPGetSolution, ksp_)));
  }

  const Report& run(const Request& request, bool from_zero, Watch& watch) {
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
        state_->report = solver.solve(b, x);
      });
    });
    state_->is_solving = false;
    return *state_->report;
  }

  KSP ksp_;
  Settings settings_;
  bool has_new_operators_ = true;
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
