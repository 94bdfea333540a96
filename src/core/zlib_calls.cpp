// zlib's functions, for this library alone: each passes its call to a zlib that is loaded on first use.
// Linked in the usual way, a stream could be opened by a program's own copy of zlib, and then read by the
// system's. A new call to zlib needs a line here, which tests/api/symbols_test.sh checks.

#include <zlib.h>

#include "core/shared_library.hpp"

namespace resolvent::detail {
namespace {

const SharedLibrary& zlib() {
  static const SharedLibrary library(RESOLVENT_ZLIB_FILE, RESOLVENT_ZLIB_FOLDER);
  return library;
}

}  // namespace
}  // namespace resolvent::detail

using resolvent::detail::Symbol;

#define RV_PASS_ON(name, ...)                                              \
  static const auto function = resolvent::detail::zlib()[RV_SYMBOL(name)]; \
  return function(__VA_ARGS__)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
gzFile gzdopen(int descriptor, const char* mode) { RV_PASS_ON(gzdopen, descriptor, mode); }
int gzbuffer(gzFile file, unsigned size) { RV_PASS_ON(gzbuffer, file, size); }
int gzdirect(gzFile file) { RV_PASS_ON(gzdirect, file); }
z_size_t gzfread(void* data, z_size_t size, z_size_t count, gzFile file) {
  RV_PASS_ON(gzfread, data, size, count, file);
}
z_size_t gzfwrite(const void* data, z_size_t size, z_size_t count, gzFile file) {
  RV_PASS_ON(gzfwrite, data, size, count, file);
}
z_off_t gzoffset(gzFile file) { RV_PASS_ON(gzoffset, file); }
z_off_t gztell(gzFile file) { RV_PASS_ON(gztell, file); }
const char* gzerror(gzFile file, int* status) { RV_PASS_ON(gzerror, file, status); }
int gzflush(gzFile file, int mode) { RV_PASS_ON(gzflush, file, mode); }
int gzclose(gzFile file) { RV_PASS_ON(gzclose, file); }
int inflateInit_(z_stream* stream, const char* version, int size) {
  RV_PASS_ON(inflateInit_, stream, version, size);
}
int inflate(z_stream* stream, int flush) { RV_PASS_ON(inflate, stream, flush); }
int inflateEnd(z_stream* stream) { RV_PASS_ON(inflateEnd, stream); }
uLong crc32_z(uLong sum, const Bytef* data, z_size_t size) { RV_PASS_ON(crc32_z, sum, data, size); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
