#pragma once

// Integer keys, to sort by and to break ties with.

#include "backend/portable.hpp"
#include "core/algorithms.hpp"
#include "core/buffer.hpp"
#include "core/disjoint_sets.hpp"

namespace resolvent::detail::analysis {

/// Packs a row and a column into a key that sorts by row first, in as few bits as it can.
class EntryKeys {
 public:
  EntryKeys(Index rows, Index columns)
      : bits_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(columns)))), limit_(rows << bits_) {}

  RV_KERNEL Index operator()(Index row, Index column) const { return row << bits_ | column; }
  RV_KERNEL LocalIndex row(Index key) const { return static_cast<LocalIndex>(key >> bits_); }
  RV_KERNEL LocalIndex column(Index key) const {
    return static_cast<LocalIndex>(key & ((Index{1} << bits_) - 1));
  }
  Index limit() const { return limit_; }

 private:
  int bits_;
  Index limit_;
};

/// Some entries of a pattern.
struct EntryList {
  EntryKeys packing;
  Buffer<Index> keys;

  Index size() const { return keys.size(); }

  void sort(Backend& backend) const {
    const Buffer<Index> unused_values(backend, size());
    unused_values.zero();
    sort_by_key(backend, keys.data(), unused_values.data(), size(), packing.limit());
  }
};

}  // namespace resolvent::detail::analysis
