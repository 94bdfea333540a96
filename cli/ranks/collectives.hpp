#pragma once

// What the ranks of a context do together. In a context that is not distributed, each is a plain call.

#include <functional>

#include "resolvent/context.hpp"

namespace resolvent::cli {

void wait_for_all_ranks(const Context& context);
bool holds_on_any_rank(const Context& context, bool holds);

/// If any rank's work throws, all throw, even those that wait for it within the library.
void on_all_ranks(const Context& context, const std::function<void()>& work);
/// If the work throws InputError, all ranks do.
void on_first_rank(const Context& context, const std::function<void()>& work);

}  // namespace resolvent::cli
