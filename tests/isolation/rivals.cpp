// A program's own functions, under the names of our dependencies' outer and inner ones. None may be called.

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

namespace {

[[noreturn]] void complain(const char* name) {
  std::fprintf(stderr, "Resolvent called the program's %s\n", name);
  std::abort();
}

}  // namespace

#define RV_RIVAL(name) \
  extern "C" void name() { complain(#name); }

RV_RIVAL(LAPACKE_dgetrf_work)
RV_RIVAL(dgetrf_)
RV_RIVAL(dlaswp_plus)
RV_RIVAL(blas_memory_alloc)
RV_RIVAL(gzdopen)
RV_RIVAL(gzfread)
RV_RIVAL(inflate)
RV_RIVAL(deflate)

#ifndef FMT_HEADER_ONLY
std::string fmt::vformat(string_view /*format*/, format_args /*arguments*/) { complain("fmt::vformat"); }
#endif
