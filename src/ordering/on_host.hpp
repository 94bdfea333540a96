#pragma once

// How code on the host reads a back end's memory: in place on the CPU, and otherwise from a copy.

#include "distributed/halo_plan.hpp"
#include "ordering/pattern.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// The memory must outlive it. Blocks.
template <class V>
class ArrayOnHost {
 public:
  ArrayOnHost(Backend& backend, const V* data, Index size)
      : copy_(downloaded(backend, data, backend.is_accelerator() ? size : 0)),
        view_(backend.is_accelerator() ? copy_.data() : data, size) {}
  ArrayOnHost(Backend& backend, const Buffer<V>& buffer)
      : ArrayOnHost(backend, buffer.data(), buffer.size()) {}
  ArrayOnHost(const ArrayOnHost&) = delete;
  ArrayOnHost& operator=(const ArrayOnHost&) = delete;

  std::span<const V> view() const { return view_; }

 private:
  std::vector<V> copy_;
  std::span<const V> view_;
};

class PatternOnHost {
 public:
  PatternOnHost(Backend& backend, const Pattern& pattern)
      : offsets_(backend, pattern.offsets, pattern.rows + 1),
        columns_(backend, pattern.columns, pattern.entries) {}

  host::PatternView view() const { return {offsets_.view(), columns_.view()}; }

 private:
  ArrayOnHost<Index> offsets_;
  ArrayOnHost<LocalIndex> columns_;
};

/// The CPU's kernels and the host's loops share their patterns through these two.
inline host::PatternView view_of(const Pattern& on_cpu) {
  return {{on_cpu.offsets, on_cpu.offsets + on_cpu.rows + 1},
          {on_cpu.columns, on_cpu.columns + on_cpu.entries}};
}
inline Pattern pattern_of(host::PatternView view) {
  return {view.rows(), view.rows(), std::ssize(view.columns), view.offsets.data(), view.columns.data()};
}

}  // namespace resolvent::detail
