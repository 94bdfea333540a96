#pragma once

// Other libraries are loaded on first use. Linked in the usual way, cuBLAS and cuSOLVER would add 150 ms and
// 250 MB to the start of every program, and OpenBLAS a spinning thread for each core. They would also share
// their symbols with the program, whose own BLAS may have wider integers under the same names.

#include <string>
#include <tuple>

#include "core/scalar.hpp"

namespace resolvent::detail {

/// A function's name, and the type that the vendor's header gives it.
template <class Function>
struct Symbol {
  const char* name;
};

#define RV_SYMBOL(name) \
  Symbol<decltype(name)> { #name }

template <class V, class S, class D, class C, class Z>
auto symbol_for(S s, D d, C c, Z z) {
  return std::get<2 * is_complex<V> + std::is_same_v<RealOf<V>, double>>(std::tuple(s, d, c, z));
}

/// Of the functions for float, double and their complex types, the one for V.
#define RV_SYMBOL_FOR(V, s, d, c, z) symbol_for<V>(RV_SYMBOL(s), RV_SYMBOL(d), RV_SYMBOL(c), RV_SYMBOL(z))

/// Where a library finds the symbols that it uses. With none of these does the program come to see the
/// library's.
enum class Binding {
  /// In the program first, whose copy of the library is used if it has one. This suits the GPU vendors'
  /// libraries, whose file names fix their interfaces, and which must not be in a process twice.
  shared,
  /// In itself and its dependencies first, unless the program had loaded the same file, or has a sanitizer or
  /// an allocator that rules this out.
  deep,
};

/// It stays loaded until the process ends.
class SharedLibrary {
 public:
  /// Looks where the system's loader does, and then in the folder. The folder comes first if the program has
  /// a library of that name which is not to be shared. Throws DeviceError if it is in neither place.
  SharedLibrary(const std::string& file, const std::string& folder, Binding binding = Binding::deep);

  template <class Function>
  Function* operator[](Symbol<Function> symbol) const {
    return reinterpret_cast<Function*>(find(symbol.name));
  }

 private:
  void* find(const char* name) const;

  std::string file_;
  void* handle_ = nullptr;
};

}  // namespace resolvent::detail
