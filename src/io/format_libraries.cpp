#include "io/format_libraries.hpp"

#include <fmt/core.h>

#include "io/validation.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {

namespace {

SharedLibrary load_format_library(const char* file, const char* folder, std::string_view need) try {
  return {file, folder};
} catch (const DeviceError& error) {
  throw BadData(fmt::format("{}; install it ({})", need, error.what()));
}

}  // namespace

const SharedLibrary& libarchive() {
  static const SharedLibrary library =
      load_format_library(RESOLVENT_ARCHIVE_FILE, RESOLVENT_ARCHIVE_FOLDER, "this format needs libarchive");
  return library;
}

const SharedLibrary& matio() {
  static const SharedLibrary library =
      load_format_library(RESOLVENT_MATIO_FILE, RESOLVENT_MATIO_FOLDER, "this format needs matio");
  return library;
}

}  // namespace resolvent::detail
