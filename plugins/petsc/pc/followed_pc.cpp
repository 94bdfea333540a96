#include "pc/followed_pc.hpp"

#include <utility>

#include "operands/counted_sums.hpp"

namespace resolvent::petsc {

std::pair<Mat, Mat> FollowedPc::operators() const {
  std::pair<Mat, Mat> matrices;
  check(PCGetOperators(pc_, &matrices.first, &matrices.second));
  return matrices;
}

const Settings& FollowedPc::read_options() {
  Settings fresh = read_settings(as_object(pc_));
  if (given_ && !fresh.asks_the_same_as(*given_)) outdate();
  given_ = std::move(fresh);
  has_new_options_ = true;
  return *given_;
}

void FollowedPc::follow(VectorModels models, bool is_under_our_ksp) {
  if (is_current_) return;
  Mat source = operators().second;
  if (std::exchange(has_new_options_, false) || !system_) {
    Settings wanted =
        displaced_.added_to(given_.value(), as_object(pc_), {.preconditioner = !is_under_our_ksp});
    if (!system_ || !wanted.asks_the_same_as(settings())) {
      const Context& context = context_.open(wanted.place, source, models.b);
      system_.emplace(context, std::move(wanted), Storage::copied);
    }
  }
  count_sums_into(source);
  system_->follow_matrix(source, models);
  is_current_ = true;
}

void FollowedPc::drop_system() {
  is_current_ = false;
  system_.reset();
}

Solver<Number>& FollowedPc::solver_for(const Hints& hints, bool solves, double tolerance) {
  const auto [matrix, source] = operators();
  if (!has_entries(source) && !solves && settings().options.preconditioner != Preconditioner::none) {
    throw Unsupported(std::string("a matrix of type ") + get(MatGetType, source) +
                      " has no entries to build a preconditioner from; give KSPSetOperators() an assembled "
                      "second matrix");
  }
  return system_->solver_for(
      {.matrix = source,
       .pc = pc_,
       .hints = &hints,
       .adjoint_null_space = solves ? adjoint_null_space_.follow(source) : nullptr,
       .near_null_space = near_null_space(matrix, source),
       .limits = {.relative = tolerance, .iterations = SolverOptions{}.max_iterations}});
}

}  // namespace resolvent::petsc
