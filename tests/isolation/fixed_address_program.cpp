// A program that is not position-independent, and has a stub for malloc() as Debian's Python does.

#include <cstdio>
#include <cstdlib>

#include "core/shared_library.hpp"

extern "C" {
const char* whose_function() { return "program"; }
const char* ask_whose_function();
}

int main() {
  using namespace resolvent::detail;
  void* (*volatile allocate)(std::size_t) = std::malloc;
  std::free(allocate(1));
  std::printf("bound to the %s\n", SharedLibrary(ASKING_LIBRARY, "")[RV_SYMBOL(ask_whose_function)]());
}
