#include "operator/local_solver.hpp"

#include "core/ranks/fault.hpp"

namespace resolvent::detail {

template <class T>
LocalSolver<T>::LocalSolver(const NodeInputs<T>& parent, const Branch& branch, const SharedStorage<T>& matrix,
                            Hints<V> hints, Placement placement)
    : ranks_(parent.matrix->ranks()),
      watch_(parent.settings->factor_watch),
      matrix_(make_matrix_source(handle_on(matrix))),
      hints_(std::move(hints)),
      placement_(std::move(placement)) {
  if (matrix->rows() == 0) return;
  matrix_->follow_values();
  const NodeInputs<T> inputs = parent.for_child(branch, *matrix_, hints_);
  child_ = branch.is_solver ? make_inner_solver(inputs) : make_preconditioner(inputs);
}

template <class T>
std::string LocalSolver<T>::first_of(std::string text) const {
  const int first = ranks_.first_rank_where(!text.empty());
  if (first == ranks_.size()) return {};
  ranks_.broadcast(text, first);
  return placement_.where(first) + text;
}

template <class T>
void LocalSolver<T>::run_on_all_ranks(const std::function<void()>& work) {
  Fault own;
  watch_.on_each_rank(ranks_, [&] {
    try {
      if (child_) work();
    } catch (const FactorisationError& error) {
      own = Fault::of(std::current_exception());
      own.type.column = placement_.global_row(error.column());
    }
  });
  if (const std::string message = first_of(own.message); !message.empty()) {
    const std::vector<Fault::Type> types = ranks_.all_gather(own.type);
    const auto failed = std::ranges::find(types, Fault::Kind::factorisation, &Fault::Type::kind);
    throw FactorisationError(message, failed->cause, failed->column);
  }
  remark_ = first_of(child_ ? child_->remark() : "");
}

template <class T>
void LocalSolver<T>::follow_values() {
  run_on_all_ranks([&] {
    kept_products_ = matrix_->follow_values();
    child_->follow_values();
  });
}

template <class T>
bool LocalSolver<T>::updates_in_place() const {
  return ranks_.all(!child_ || (kept_products_ && child_->updates_in_place()));
}

template <class T>
auto LocalSolver<T>::inverse(Orientation orientation, int columns) -> SharedOperator<V> {
  SharedOperator<V> own;
  run_on_all_ranks([&] { own = child_->inverse(orientation, columns); });
  return own;
}

#define RV_INSTANTIATE(T) template class LocalSolver<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
