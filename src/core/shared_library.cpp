#include "core/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "resolvent/error.hpp"

namespace resolvent::detail {

namespace {

/// A sanitizer that replaces the allocator ends the program if it sees RTLD_DEEPBIND.
bool runs_under_sanitizer() { return dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size") != nullptr; }

/// Whether malloc() is not the C library's, as with jemalloc or tcmalloc.
bool has_other_allocator() {
  static void* const libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
  return libc != nullptr && dlsym(libc, "malloc") != dlsym(RTLD_DEFAULT, "malloc");
}

/// Bound deeply, a library calls the C library's free(), while strdup() and its kin call the program's
/// malloc(). So under another allocator only these may be, which free nothing that such a function gave them.
bool can_bind_deeply(const std::string& file) {
  constexpr std::array frees_only_its_own{"libmetis.", "libz.", "libopenblas", "liblapack"};
  const auto is_named = [&](const char* name) { return file.find(name) != std::string::npos; };
  return !runs_under_sanitizer() &&
         (!has_other_allocator() || std::ranges::any_of(frees_only_its_own, is_named));
}

void* open_library(const std::string& path, Binding binding) {
  if (binding == Binding::separate) return dlmopen(LM_ID_NEWLM, path.c_str(), RTLD_LAZY);
  return dlopen(path.c_str(), binding == Binding::deep ? RTLD_LAZY | RTLD_DEEPBIND : RTLD_LAZY);
}

bool is_loaded(const std::string& file) {
  void* handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle != nullptr) dlclose(handle);
  return handle != nullptr;
}

/// LAPACK brings in Fortran's runtime, which does free what strdup() allocates, and so is loaded beforehand.
void share_fortran_runtime(const std::string& folder) {
  const std::string file = "libgfortran.so.5";
  if (!is_loaded(file) && open_library(folder + "/" + file, Binding::shared) == nullptr)
    open_library(file, Binding::shared);
}

}  // namespace

SharedLibrary::SharedLibrary(const std::string& file, const std::string& folder, Binding binding)
    : file_(file) {
  std::string first = file;
  std::string second = folder + "/" + file;
  if (binding != Binding::shared && is_loaded(file)) std::swap(first, second);
  if (binding == Binding::deep && !can_bind_deeply(file)) binding = Binding::shared;
  if (binding == Binding::deep && has_other_allocator()) share_fortran_runtime(folder);
  handle_ = open_library(first, binding);
  if (handle_ != nullptr) return;
  const std::string cause = dlerror();
  handle_ = open_library(second, binding);
  if (handle_ == nullptr) throw DeviceError(fmt::format("cannot load {}: {}", file, cause));
}

void* SharedLibrary::find(const char* name) const {
  void* function = dlsym(handle_, name);
  if (function == nullptr) throw DeviceError(fmt::format("{} has no function {}", file_, name));
  return function;
}

bool SharedLibrary::is_shadowed(const char* name) const {
  void* programs = dlsym(RTLD_DEFAULT, name);
  return programs != nullptr && programs != find(name);
}

}  // namespace resolvent::detail
