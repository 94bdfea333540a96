#include "ksp/followed_ksp.hpp"

#include <utility>

#include "pc/hooks.hpp"

namespace resolvent::petsc {

namespace {

/// A matrix with entries knows its vectors. Those in the KSP may be left from a solve with another matrix.
VectorModels models_in(KSP ksp, Mat matrix) {
  if (has_entries(matrix)) return {};
  VectorModels models{get(KSPGetSolution, ksp), get(KSPGetRhs, ksp)};
  if (form_of(ksp) != Form::plain) std::swap(models.x, models.b);
  PetscInt rows = 0;
  PetscInt cols = 0;
  check(MatGetSize(matrix, &rows, &cols));
  const bool fit = models.x != nullptr && models.b != nullptr && get(VecGetSize, models.x) == cols &&
                   get(VecGetSize, models.b) == rows;
  return fit ? models : VectorModels{};
}

}  // namespace

FollowedKsp::FollowedKsp(KSP ksp, const Context& context, Settings settings)
    : ksp_(ksp),
      has_our_pc_(installed_in(get(KSPGetPC, ksp)) != nullptr),
      system_(context, std::move(settings), Storage::shared) {
  if (!has_our_pc_ && system_.settings().fixes_preconditioner()) {
    throw InputError(
        std::string("the -resolvent_ options ask for one preconditioner, but the PC has the type ") +
        get(PCGetType, get(KSPGetPC, ksp)));
  }
}

/// Null if the preconditioner comes from the system's own matrix, or needs none of ours.
Mat FollowedKsp::preconditioner_matrix_for(Mat matrix, Mat second) const {
  const Settings& settings = system_.settings();
  if (!has_our_pc_ || settings.options.preconditioner == Preconditioner::none) return nullptr;
  if (has_entries(second)) return second != matrix ? second : nullptr;
  if (settings.fixes_preconditioner() && !has_entries(matrix)) {
    throw Unsupported(std::string("the -resolvent_ options ask for a preconditioner, but a matrix of type ") +
                      get(MatGetType, second) +
                      " has no entries to build it from; give KSPSetOperators() an "
                      "assembled second matrix");
  }
  return nullptr;
}

Request FollowedKsp::follow() {
  const Criteria criteria(ksp_);
  Request request{.pc = get(KSPGetPC, ksp_),
                  .limits = criteria.goal(),
                  .norm_type = criteria.norm_type,
                  .uses_guess = get(KSPGetInitialGuessNonzero, ksp_) == PETSC_TRUE};
  if (has_our_pc_) request.hints = &installed_in(request.pc)->hints;
  Mat second = nullptr;
  check(KSPGetOperators(ksp_, &request.matrix, &second));
  request.models = models_in(ksp_, request.matrix);
  const bool values_are_new = system_.follow_matrix(request.matrix, request.models);
  request.preconditioner_matrix = preconditioner_matrix_for(request.matrix, second);
  if (request.preconditioner_matrix != nullptr)
    system_.follow_preconditioner_matrix(second, get(KSPGetReusePreconditioner, ksp_) == PETSC_TRUE);
  request.adjoint_null_space = adjoint_null_space_.follow(request.matrix, values_are_new);
  request.near_null_space = near_null_space(request.matrix, second);
  return request;
}

Solver<Number>& FollowedKsp::solver_for(const Request& request) {
  Solver<Number>& solver = system_.solver_for(request);
  const bool keeps = get(KSPGetReusePreconditioner, ksp_) == PETSC_TRUE;
  if (std::exchange(keeps_preconditioner_, keeps) || keeps)
    solver.set_reuse(keeps ? Reuse::keep
                           : system_.settings().options.multigrid.reuse.value_or(Reuse::refresh));
  return solver;
}

}  // namespace resolvent::petsc
