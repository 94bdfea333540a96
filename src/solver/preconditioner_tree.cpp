#include "solver/preconditioner_tree.hpp"

namespace resolvent::detail {

template <class T>
PreconditionerTree<T>::PreconditionerTree(const NodeInputs<T>& inputs)
    : inputs_(inputs),
      type_(type_of(inputs.options.preconditioner.value())),
      properties_(properties_of(inputs.options, inputs.demands)),
      root_(make_preconditioner(inputs)) {}

template <class T>
Demands PreconditionerTree<T>::heeded(Demands demands) const {
  if (!inputs_.branches().empty()) return demands;
  const Demands& heeds = type_.heeds;
  return {demands.hermitian && heeds.hermitian, demands.definite && heeds.definite,
          demands.linear && heeds.linear, demands.normal_equations};
}

/// Of a preconditioner's options, the automatic choice changes only those for factors and Jacobi.
template <class T>
bool PreconditionerTree<T>::serves(const NodeInputs<T>& other) const {
  return other.matrix == inputs_.matrix && other.options.preconditioner == inputs_.options.preconditioner &&
         other.options.factor == inputs_.options.factor && other.options.others == inputs_.options.others &&
         heeded(other.demands) == heeded(inputs_.demands);
}

/// An operator has no version, and is followed whenever it may have changed.
template <class T>
bool PreconditionerTree<T>::is_current() const {
  return inputs_.matrix->storage() && version_ == inputs_.matrix->version() + inputs_.settings->version();
}

template <class T>
bool PreconditionerTree<T>::updates_in_place() const {
  return is_current() || (!failure_ && root_->updates_in_place());
}

template <class T>
bool PreconditionerTree<T>::follow_values() {
  if (is_current()) return true;
  const bool was_in_place = updates_in_place();
  version_.reset();
  failure_.reset();
  try {
    root_->follow_values();
  } catch (const FactorisationError& error) {
    failure_ = error;
  }
  const bool is_in_place = was_in_place && updates_in_place();
  version_ = inputs_.matrix->version() + inputs_.settings->version();
  return is_in_place;
}

template <class T>
auto PreconditionerTree<T>::inverse(Orientation orientation, int columns) -> SharedOperator<V> {
  try {
    return failure_ ? nullptr : root_->inverse(orientation, columns);
  } catch (const FactorisationError& error) {
    failure_ = error;
    return nullptr;
  }
}

template <class T>
std::optional<StopReason> PreconditionerTree<T>::failure() const {
  if (!failure_) return std::nullopt;
  return failure_->cause() == FactorisationError::Cause::not_finite ? StopReason::not_finite
                                                                    : type_.lost_pivot;
}

template <class T>
std::string PreconditionerTree<T>::describe() const {
  const std::string note = remark();
  return (failure_ ? "" : root_->describe()) + (note.empty() ? "" : note + "\n");
}

#define RV_INSTANTIATE(T) template class PreconditionerTree<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
