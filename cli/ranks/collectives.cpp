// Only the library's own communicator can end a wait within the library, so this file looks inside it.

#include "ranks/collectives.hpp"

#include "core/internals.hpp"
#include "io/ranks/same_error.hpp"

namespace resolvent::cli {

using detail::ranks_of;

void wait_for_all_ranks(const Context& context) { ranks_of(context).agree(); }

bool holds_on_any_rank(const Context& context, bool holds) { return ranks_of(context).any(holds); }

void on_all_ranks(const Context& context, const std::function<void()>& work) {
  ranks_of(context).together(work);
}

void on_first_rank(const Context& context, const std::function<void()>& work) {
  detail::on_first_rank<InputError>(ranks_of(context), work);
}

}  // namespace resolvent::cli
