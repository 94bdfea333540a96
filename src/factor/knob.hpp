#pragma once
#include <cstdlib>
namespace resolvent::detail {
inline int knob(const char* name, int otherwise) {
  return std::getenv(name) ? std::atoi(std::getenv(name)) : otherwise;
}
}  // namespace resolvent::detail
