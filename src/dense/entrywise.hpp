#pragma once

// The entrywise steps that several dense operations share. Each is compiled once, in entrywise.cpp.

#include "backend/backend.hpp"
#include "dense/panel.hpp"

namespace resolvent::detail {

template <class V>
void fill_panel(Backend& backend, Panel<V> out, V value);

template <class V>
void scale_panel(Backend& backend, Panel<V> x, V alpha);

/// Row i of `out` is row order[i] of x, or row i if the order is null. Rows past the last of x are zero.
/// With no order, `out` may be x.
template <class V>
void gather_rows(Backend& backend, Input<V> x, const Index* order, bool conjugate, Panel<V> out);

/// out = form(x). Unless the form transposes, `out` may be x.
template <class V>
void copy_panel(Backend& backend, Input<V> x, Form form, Panel<V> out);

}  // namespace resolvent::detail
