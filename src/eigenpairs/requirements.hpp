#pragma once

#include "eigenpairs/pencil.hpp"

namespace resolvent::detail {

inline bool has_shift(Which which) {
  return which == Which::nearest || which == Which::above || which == Which::below;
}

/// Throws InputError if an option is out of range or differs between ranks. Collective.
void require_valid(const EigenOptions& options, const Communicator& ranks);

/// The method that the options name, or that they or the problem's functions imply. Throws InputError if it
/// cannot do what is asked, or if something given would have no effect.
template <class T>
std::optional<EigenMethod> required_method(const Pencil<T>& pencil, const EigenProblem<T>& problem,
                                           const EigenOptions& options);

}  // namespace resolvent::detail
