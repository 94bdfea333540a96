// -ksp_type resolvent

#include <utility>

#include "ksp/block_solve.hpp"
#include "ksp/spectrum.hpp"
#include "ksp/watch.hpp"
#include "operands/callbacks.hpp"
#include "options/displaced.hpp"
#include "pc/hooks.hpp"
#include "support/device.hpp"
#include "support/text.hpp"
#include "system/fields.hpp"
#include "types.hpp"

namespace resolvent::petsc {

namespace {

bool is_complete(Preconditioner kind) {
  return kind == Preconditioner::lu || kind == Preconditioner::cholesky || kind == Preconditioner::ldlt;
}

class ResolventKsp final : public KspType {
 public:
  explicit ResolventKsp(KSP ksp) : ksp_(ksp) {}

  void set_from_options() override {
    Settings settings = read_settings(as_object(ksp_));
    if (!settings.asks_the_same_as(settings_) || settings.petscs != settings_.petscs) has_new_options_ = true;
    settings_ = std::move(settings);
  }

  /// An operator may not be ready for products yet, as finite differences are not before they have a base. A
  /// matrix is yet to be scaled if PETSc is asked to. Both wait for the solve.
  void set_up() override {
    has_new_operators_ = true;
    if (PcType* ours = installed_in(get(KSPGetPC, ksp_))) ours->is_placeholder = true;
    const auto [matrix, second] = operators();
    if (!has_entries(matrix) || scales_matrix(ksp_) || get(MatAssembled, matrix) == PETSC_FALSE ||
        get(MatAssembled, second) == PETSC_FALSE)
      return;
    resetting_on_error([&] {
      FollowedKsp& followed = current().followed;
      try {
        followed.solver_for(followed.follow()).set_up(form_of(ksp_));
      } catch (const FactorisationError&) {  // NOLINT(*-empty-catch): the solve gives it as its reason.
      }
    });
  }

  void solve(Form form) override {
    require_solvable(form);
    resetting_on_error([&] { solve_until_stopped(current(), form); });
  }

  void solve_columns(Mat b, Mat x, Form form) override {
    if (!can_solve_together(ksp_)) return solve_one_by_one(ksp_, b, x, form);
    require_solvable(form);
    resetting_on_error([&] {
      State& state = current();
      state.forget_last_solve();
      state.report = solve_together(ksp_, state.followed, b, x, form);
    });
  }

  void view(PetscViewer viewer) const override {
    std::string text = state_ ? state_->followed.system().view() : "not yet set up\n";
    text += displaced_.view() + Criteria(ksp_).view();
    if (state_ && state_->report)
      text += state_->shortfall.empty() ? describe(*state_->report) : state_->shortfall;
    print_lines(viewer, text);
  }

  void reset() override { state_.reset(); }

  Vec build_solution(Vec place) override {
    Vec solution = get(KSPGetSolution, ksp_);
    if (!state_ || state_->running == nullptr) {
      if (solution == nullptr) throw InputError("there is no solution before the first KSPSolve()");
      if (place != nullptr) check(VecCopy(solution, place));
      return place != nullptr ? place : solution;
    }
    if (place == nullptr && !state_->iterate) state_->iterate.reset(get(VecDuplicate, solution));
    if (place == nullptr) place = state_->iterate.get();
    modifying(state_->followed.system().solution_layout(form_of(ksp_)), place,
              [&](Vector<Number>& x) { state_->running->current_iterate(x); });
    return place;
  }

  Owned<KSP> probe_spectrum() override;

 private:
  struct State {
    FollowedKsp followed;
    Solver<Number>* running = nullptr;  // Null between solves.
    Request request{};                  // Of the solve that is running.
    Owned<Vec> iterate{};
    DifferencingFloor differencing_floor{};
    std::optional<Report> report{};
    std::string shortfall{};  // Of finite differences, which the report knows nothing of.

    void forget_last_solve() {
      followed.system().drop_another_solver();
      shortfall.clear();
    }
  };

  /// The system's matrix, and the preconditioner's.
  std::pair<Mat, Mat> operators() const {
    std::pair<Mat, Mat> matrices;
    check(KSPGetOperators(ksp_, &matrices.first, &matrices.second));
    return matrices;
  }

  /// The work may have seen a change that it then failed to follow.
  template <class Work>
  void resetting_on_error(Work work) try {
    work();
  } catch (...) {
    reset();
    throw;
  }

  State& current() {
    const bool has_our_pc = installed_in(get(KSPGetPC, ksp_)) != nullptr;
    const bool has_same_pc = state_ && state_->followed.has_our_pc() == has_our_pc;
    if (!std::exchange(has_new_options_, false) && has_same_pc) return *state_;
    Settings settings =
        displaced_.added_to(settings_, as_object(ksp_), {.method = true, .preconditioner = has_our_pc});
    if (has_same_pc && settings.asks_the_same_as(state_->followed.system().settings())) return *state_;
    reset();
    const Context& context = context_.open(settings.place, operators().first, get(KSPGetRhs, ksp_));
    return state_.emplace(State{FollowedKsp(ksp_, context, std::move(settings))});
  }

  /// KSPSolveTranspose() sets its explicit Aᵀ as the operator each time. So if that is left from an earlier
  /// solve, the call is a KSPSolve() that means A.
  void require_solvable(Form form) {
    Mat matrix = operators().first;
    if (!std::exchange(has_new_operators_, false) && matrix == lingering_transpose(ksp_)) {
      throw InputError(
          "-ksp_use_explicittranspose has left the transpose in the matrix's place; call "
          "KSPSetOperators() after KSPSolveTranspose()");
    }
    if (form != Form::plain && !has_entries(matrix) && !has_transpose(matrix)) {
      throw Unsupported(
          std::string("a transposed solve needs MatMultTranspose(), which this matrix of type ") +
          get(MatGetType, matrix) + " lacks");
    }
  }

  void solve_until_stopped(State& state, Form form) {
    state.forget_last_solve();
    Request& request = state.request = state.followed.follow();
    const System& system = state.followed.system();
    Vec b = get(KSPGetRhs, ksp_);
    Vec x = get(KSPGetSolution, ksp_);
    Watch watch(ksp_, request.matrix, norm_within_range(request.matrix, request.adjoint_null_space, b, form),
                state.differencing_floor);
    do {
      watch.set_goal(request);
      Solver<Number>& solver = state.followed.solver_for(request);
      watch.attach(solver);
      state.running = &solver;
      reading(system.rhs_layout(form), b, [&](const Vector<Number>& given) {
        modifying(system.solution_layout(form), x,
                  [&](Vector<Number>& found) { state.report = solver.solve(given, found, form); });
      });
      state.running = nullptr;
      Watch::detach(solver);
    } while (!watch.conclude(*state.report));
    state.shortfall = watch.shortfall();
    if (MatNullSpace space = solutions_null_space(request.matrix, form)) check(MatNullSpaceRemove(space, x));
  }

  KSP ksp_;
  Settings settings_;
  DisplacedOptions displaced_;
  KeptContext context_;
  bool has_new_options_ = false;
  bool has_new_operators_ = true;
  std::optional<State> state_;
};

Owned<KSP> ResolventKsp::probe_spectrum() {
  const PetscInt steps = get(KSPGetIterationNumber, ksp_);
  if (!state_ || steps == 0) return nullptr;
  State& state = *state_;
  System& system = state.followed.system();
  if (!(system.rhs_layout(Form::plain) == system.solution_layout(Form::plain)))
    throw Unsupported("estimates of the spectrum need a square matrix");
  const Report* report = state.running == nullptr && state.report ? &*state.report : nullptr;
  const Request request = state.running != nullptr ? state.request : state.followed.follow();
  const std::optional<Method> method = report != nullptr ? report->method : system.settings().options.method;
  KrylovProcess process{.matrix = request.matrix,
                        .precondition = [&](Vec r, Vec z) { check(PCApply(request.pc, r, z)); },
                        .is_definite = method == Method::cg || method == Method::fcg,
                        .start = get(KSPGetRhs, ksp_),
                        .steps = steps};
  if (!state.followed.has_our_pc()) return run_for_spectrum(process);

  if (report == nullptr && !system.settings().fixes_preconditioner()) {
    throw Unsupported(
        "during a solve, estimates of the spectrum need a preconditioner that cannot change; name one with "
        "-resolvent_pc_type, or ask after the solve");
  }
  if (report != nullptr && is_complete(report->preconditioner) && request.preconditioner_matrix == nullptr)
    return nullptr;
  Solver<Number>& lone = system.another_solver(request, report != nullptr ? report->options : "");
  process.precondition = [&](Vec r, Vec z) {
    const RowLayout& layout = system.rhs_layout(Form::plain);
    reading(layout, r, [&](const Vector<Number>& input) {
      modifying(layout, z, [&](Vector<Number>& output) { lone.precondition(input, output); });
    });
  };
  return run_for_spectrum(process);
}

/// PETSc would otherwise build its default, or the program's, for nothing. The program's fields are kept.
void replace_preconditioner(PC pc) {
  std::optional<std::vector<Split>> splits =
      has_type(pc, PCFIELDSPLIT) ? take_splits_from(pc) : std::vector<Split>();
  check(PCSetType(pc, type_name));
  PcType& ours = *installed_in(pc);
  ours.is_placeholder = true;
  if (splits && splits->empty()) return;
  ours.hints.has_lost_splits = !splits;
  if (splits) ours.hints.splits = std::move(*splits);
  ++ours.hints.version;
}

}  // namespace

PetscErrorCode KSPCreate_Resolvent(KSP ksp) {
  return for_petsc([&] {
    install(ksp, std::make_unique<ResolventKsp>(ksp));
    check(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_RIGHT, 3));
    check(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_LEFT, 2));
    check(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_RIGHT, 1));
    check(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_LEFT, 1));
    if (!option_of(as_object(ksp), "-pc_type")) replace_preconditioner(get(KSPGetPC, ksp));
  });
}

}  // namespace resolvent::petsc
