#pragma once

// A context's handle, and how its ranks agree on the arguments of a call.

#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

#include "resolvent/context.hpp"
#include "resolvent/resolvent.h"

namespace resolvent::c_api {

/// What the ranks do together. This class is one rank alone, and libresolvent_mpi has the one for several.
class Ranks {
 public:
  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  /// Runs each rank's work. If any throws, all throw the same error.
  virtual void together(const std::function<void()>& work) const { work(); }
  /// Throws InputError unless all ranks have the same value.
  virtual void require_same(const char* /*what*/, Index /*value*/) const {}
  /// The largest of the ranks' values.
  virtual Index max(Index value) const { return value; }
  /// Gives every rank the bytes of the first.
  virtual void broadcast(std::vector<char>& /*bytes*/) const {}
};

/// With no sizes.
resolvent_info info_of(const resolvent_context& owner);

}  // namespace resolvent::c_api

struct resolvent_context {
  resolvent::Context context;
  std::shared_ptr<const resolvent::c_api::Ranks> ranks = std::make_shared<resolvent::c_api::Ranks>();

  /// Every check of an argument runs in here, and ends before the C++ call that it guards begins. So no rank
  /// enters a solver that another has turned back from.
  template <class Work>
  auto together(Work work) const {
    using Result = decltype(work());
    if constexpr (std::is_void_v<Result>) {
      ranks->together(std::ref(work));
    } else {
      std::optional<Result> result;
      ranks->together([&] { result.emplace(work()); });
      return std::move(*result);  // NOLINT(*-unchecked-optional-access): it is set unless that threw.
    }
  }
};
