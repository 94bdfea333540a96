#pragma once

// Scans and sorts of integers in device memory.

#include "backend/backend.hpp"

namespace resolvent::detail {

/// Replaces counts[0, n) by the sum of those before each, and sets counts[n] to the total.
void exclusive_scan(Backend& backend, Index* counts, Index n);

/// A stable sort of (key, value) pairs, whose keys lie in [0, key_limit).
void sort_by_key(Backend& backend, Index* keys, Index* values, Index n, Index key_limit);

/// One value of device memory. Blocks.
Index read_back(Backend& backend, const Index* value);

namespace gpu {
void exclusive_scan(Backend& backend, Index* counts, Index n);
void sort_by_key(Backend& backend, Index* keys, Index* values, Index n, int key_bits);
}  // namespace gpu

}  // namespace resolvent::detail
