#pragma once

#include <fmt/core.h>

#include <cstdio>

#include "ranks/launcher.hpp"
#include "resolvent/io.hpp"

namespace resolvent::cli {

/// It never throws: a full standard error must not end the work, and standard output is checked at the end.
inline void print_remark(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
}

inline void print_message(std::string_view text) {
  print_remark(stderr, fmt::format("resolvent: {}\n", text));
}

inline void print_warning(std::string_view text) {
  if (is_first_rank()) print_message(fmt::format("warning: {}", text));
}

inline void print_warnings(const FileReader& file) {
  for (const std::string& warning : file.warnings()) print_warning(warning);
}

/// One line of a two-column report.
inline void print_field(std::string_view name, const auto& value) { fmt::print("{:<19}{}\n", name, value); }

}  // namespace resolvent::cli
