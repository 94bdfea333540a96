#include "core/shared_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <utility>

#include "resolvent/error.hpp"

namespace resolvent::detail {

namespace {

/// A sanitizer that replaces the allocator ends the program if it sees RTLD_DEEPBIND.
bool runs_under_sanitizer() { return dlsym(RTLD_DEFAULT, "__sanitizer_get_allocated_size") != nullptr; }

/// The loaded file that has the address, if any.
const link_map* object_at(const void* address) {
  Dl_info info{};
  void* object = nullptr;
  return dladdr1(address, &info, &object, RTLD_DL_LINKMAP) != 0 ? static_cast<const link_map*>(object)
                                                                : nullptr;
}

/// A program that is not position-independent has a stub for each function whose address it takes.
bool is_program_stub(const void* function) {
  Dl_info info{};
  void* symbol = nullptr;
  return dladdr1(function, &info, &symbol, RTLD_DL_SYMENT) != 0 && symbol != nullptr &&
         static_cast<const ElfW(Sym)*>(symbol)->st_shndx == SHN_UNDEF;
}

/// The function that the program's calls reach, if any. A stub leads to the first library that defines the
/// name.
void* programs_function(const char* name) {
  void* function = dlsym(RTLD_DEFAULT, name);
  if (!is_program_stub(function)) return function;
  for (const link_map* object = object_at(function)->l_next; object != nullptr; object = object->l_next) {
    void* handle = dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) continue;
    void* defined = dlsym(handle, name);
    dlclose(handle);
    if (object_at(defined) == object) return defined;
  }
  return function;
}

/// Whether malloc() is not the C library's, as with jemalloc or tcmalloc.
bool has_other_allocator() {
  static void* const libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
  return libc != nullptr && dlsym(libc, "malloc") != programs_function("malloc");
}

/// Bound deeply, a library calls the C library's free(), while strdup() and its kin call the program's
/// malloc(). So under another allocator only these may be, which free nothing that such a function gave them.
bool can_bind_deeply(const std::string& file) {
  constexpr std::array frees_only_its_own{"libz.", "libopenblas", "liblapack"};
  const auto is_named = [&](const char* name) { return file.find(name) != std::string::npos; };
  return !runs_under_sanitizer() &&
         (!has_other_allocator() || std::ranges::any_of(frees_only_its_own, is_named));
}

void* open_library(const std::string& path, Binding binding) {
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

}  // namespace resolvent::detail
