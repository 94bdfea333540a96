#include "core/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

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

void* open_library(const std::string& path, Binding binding) {
  if (binding == Binding::separate) return dlmopen(LM_ID_NEWLM, path.c_str(), RTLD_LAZY);
  const bool is_deep = binding == Binding::deep && !runs_under_sanitizer();
  return dlopen(path.c_str(), is_deep ? RTLD_LAZY | RTLD_DEEPBIND : RTLD_LAZY);
}

bool is_loaded(const std::string& file) {
  void* handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle != nullptr) dlclose(handle);
  return handle != nullptr;
}

/// LAPACK brings in Fortran's runtime, which frees what strdup() allocates. Bound deeply, it would give the
/// program's allocator's memory to the C library's free(), so it is loaded beforehand in the usual way.
void share_fortran_runtime(const std::string& folder) {
  const std::string file = "libgfortran.so.5";
  if (!is_loaded(file) && open_library(folder + "/" + file, Binding::shared) == nullptr)
    open_library(file, Binding::shared);
}

}  // namespace

SharedLibrary::SharedLibrary(const std::string& file, const std::string& folder, Binding binding)
    : file_(file) {
  if (binding == Binding::deep && has_other_allocator() && !runs_under_sanitizer())
    share_fortran_runtime(folder);
  std::string first = file;
  std::string second = folder + "/" + file;
  if (binding != Binding::shared && is_loaded(file)) std::swap(first, second);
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
