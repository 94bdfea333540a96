#include "io/format_libraries.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <gnu/lib-names.h>

#include "io/validation.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {

namespace {

// With RTLD_DEEPBIND a library prefers its own dependencies to the program's symbols, such as another HDF5's.
// That would also bypass a malloc that replaces the C library's, as the sanitizers' and jemalloc's do.
void bind_to_own_dependencies(const std::string& file, const std::string& folder) {
  if (dlsym(RTLD_DEFAULT, "malloc") != dlsym(dlopen(LIBC_SO, RTLD_LAZY), "malloc")) return;
  if (dlopen(file.c_str(), RTLD_LAZY | RTLD_DEEPBIND) == nullptr)
    dlopen((folder + "/" + file).c_str(), RTLD_LAZY | RTLD_DEEPBIND);
}

SharedLibrary load_format_library(const char* file, const char* folder, std::string_view need) try {
  bind_to_own_dependencies(file, folder);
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
