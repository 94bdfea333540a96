#pragma once

#include <map>

namespace resolvent::testing {

/// A context is the address of its GPU's ordinal.
struct FakeDriver {
  std::map<int, int> opened;  ///< The primary context of each GPU that has one.
  int* current = nullptr;
};

FakeDriver& fake_driver();

}  // namespace resolvent::testing
