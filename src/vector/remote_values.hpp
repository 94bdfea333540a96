#pragma once

// get_values and set_values on a distributed vector. Each rank lists any global indices, and their owners do
// the work. Call these inside together(), with the indices checked.

#include "resolvent/vector.hpp"

namespace resolvent::detail {

template <class T>
std::vector<T> get_from_owners(const Vector<T>& x, std::span<const Index> indices);

template <class T>
void set_at_owners(Vector<T>& x, std::span<const Index> indices, std::span<const T> values);

}  // namespace resolvent::detail
