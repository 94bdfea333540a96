#include "compose/subdomain_solves.hpp"

#include <fmt/core.h>

#include "compose/schwarz_operator.hpp"

namespace resolvent::detail {

std::vector<Branch> subdomain_branch(const SolverOptions& options, Demands demands) {
  Branch branch = solver_branch("sub_", child_of(options, "sub_"), demands);
  branch.is_local = true;
  return {branch};
}

template <class T>
void SubdomainSolves<T>::divide() {
  const MatrixSource<T>& whole = *inputs_.matrix;
  if (!whole.split()) {
    no_ghosts_.emplace(Ghosts{whole.column_layout()});
  } else {
    subdomain_.emplace(decomposition_.is_gathered
                           ? Subdomain<T>::gathered(*whole.split())
                           : Subdomain<T>::overlapping(*whole.split(), decomposition_.overlap));
  }
  const auto where = [this](int rank) -> std::string {
    if (decomposition_.is_gathered || plan().ranks().size() == 1) return {};
    return fmt::format("in rank {}'s subdomain, whose row 0 is the matrix's row {}, ", rank,
                       plan().ghosts().layout.first_row_of(rank));
  };
  solver_.emplace(
      inputs_, branch_, subdomain_ ? subdomain_->matrix() : whole.storage(),
      inputs_.hints->on_subdomain(plan()),
      typename LocalSolver<T>::Placement{where, [this](Index row) { return plan().ghosts().global(row); }});
}

template <class T>
void SubdomainSolves<T>::follow_values() {
  if (!solver_) divide();
  if (subdomain_) subdomain_->follow_values();
  solver_->follow_values();
}

template <class T>
auto SubdomainSolves<T>::inverse(Orientation orientation, int columns) -> SharedOperator<V> {
  return std::make_shared<Schwarz<V>>(plan(), decomposition_.type, orientation,
                                      solver_->inverse(orientation, columns), solver_->is_empty(), columns);
}

template <class T>
std::string SubdomainSolves<T>::remark() const {
  std::string own = solver_ ? solver_->remark() : "";
  if (!branch_.prefix.empty() || inputs_.matrix->ranks().size() == 1) return own;
  return joined_remarks(
      decomposition_.is_gathered ? "the matrix was gathered on one rank" : "each rank factors its own block",
      own);
}

template <class T>
std::string SubdomainSolves<T>::describe() const {
  if (!solver_ || decomposition_.is_gathered) return {};
  const int count = inputs_.matrix->ranks().size();
  std::string title = fmt::format("{} subdomain{}", count, count == 1 ? "" : "s");
  if (decomposition_.overlap > 0) {
    title += fmt::format(", overlap {}, {}", decomposition_.overlap,
                         decomposition_.type == SchwarzType::basic ? "basic" : "restricted");
  }
  return title + "; this rank's:\n" + solver_->describe();
}

#define RV_INSTANTIATE(T) template class SubdomainSolves<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
