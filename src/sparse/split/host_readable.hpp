#pragma once

#include <vector>

#include "resolvent/sparse_matrix.hpp"
#include "sparse/pattern/pattern_kernels.hpp"

namespace resolvent::detail {

/// One of the user's arrays, where the host can read it: in place if it is there already.
class HostReadable {
 public:
  HostReadable(Backend& backend, const void* data, Index size, int width, Memory where);
  HostReadable(Backend& backend, IndexSpan indices, Memory where)
      : HostReadable(backend, indices.data(), indices.size(), indices.width(), where) {}
  HostReadable(const HostReadable&) = delete;
  HostReadable& operator=(const HostReadable&) = delete;

  const void* data() const { return data_; }
  Index operator[](Index i) const { return Indices{data_, width_}[i]; }

  /// Throws InputError unless all indices lie in [0, limit), or are skipped. `what` is "row" or "column".
  void require_below(Index limit, const char* what, bool skips_negative = false) const;

 private:
  std::vector<std::max_align_t> copy_;
  const void* data_;
  Index size_;
  int width_;
};

}  // namespace resolvent::detail
