#pragma once

#include <filesystem>
#include <string>

// The library's own rule for FILE:PART decides which file an input names.
#include "../src/io/input_name.hpp"

namespace resolvent::cli {

/// Whether writing to the output would replace the file that the input names.
inline bool would_replace(const std::string& output, const std::string& input) {
  std::error_code ignored;
  return std::filesystem::equivalent(detail::InputName(input).path, output, ignored);
}

}  // namespace resolvent::cli
