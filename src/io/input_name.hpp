#pragma once

#include <filesystem>
#include <string>

namespace resolvent::detail {

/// An input as the user names it: FILE, or FILE:PART for one variable or one member of an archive.
struct InputName {
  /// A file whose own name has the colon comes first.
  explicit InputName(const std::string& name) : path(name) {
    std::error_code ignored;
    const std::size_t colon = name.rfind(':');
    if (colon == std::string::npos || std::filesystem::exists(name, ignored)) return;
    if (!std::filesystem::exists(name.substr(0, colon), ignored)) return;
    path = name.substr(0, colon);
    part = name.substr(colon + 1);
  }

  std::string path;
  std::string part;
};

}  // namespace resolvent::detail
