#pragma once

#include "backend/backend.hpp"
#include "dense/panel.hpp"

namespace resolvent::detail {

/// b = form(T)⁻¹ b, where T is one triangle of the square t, and the form is plain, transposed or adjoint.
template <class V>
void solve_triangular(Backend& backend, Triangle triangle, Input<V> t, Form form, Panel<V> b);

}  // namespace resolvent::detail
