#include "sparse/derived/matrix_product.hpp"

#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "core/internals.hpp"
#include "core/launch.hpp"
#include "sparse/derived/matrix_product_kernels.hpp"
#include "sparse/product/packed_matrix.hpp"

namespace resolvent::detail {

namespace {

/// The CPU uses Gustavson's method, in which each thread has a slot for every column of C.
class ColumnSlots {
 public:
  /// The threads have no more slots than there are terms, unless there is only one.
  ColumnSlots(Backend& backend, Index cols, Index terms)
      : backend_(static_cast<CpuBackend&>(backend)),
        cols_(cols),
        teams_(static_cast<int>(std::clamp<Index>(terms / (cols + 1), 1, backend.teams(terms, 1)))),
        slots_(backend, cols * teams_) {}

  void zero() const { slots_.zero(); }

  /// `visit(row, the thread's slots)`
  template <class Visit>
  void for_each_row(Index rows, Visit visit) const {
    const auto kernel = [&](cpu::Team team) {
      LocalIndex* own = slots_.data() + team.index() * cols_;
      team.for_each_warp(rows, [&](cpu::Warp /*warp*/, Index row) { visit(row, own); });
    };
    backend_.run({teams_}, cpu::run_baseline<decltype(kernel)>, &kernel);
  }

 private:
  const CpuBackend& backend_;
  Index cols_;
  int teams_;
  Buffer<LocalIndex> slots_;
};

/// `visit(position in A, position in B)`
template <class Visit>
void for_each_term(const Pattern& a, const Pattern& b, Index row, Visit visit) {
  for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k) {
    for (Index j = b.offsets[a.columns[k]], last = b.offsets[a.columns[k] + 1]; j < last; ++j) visit(k, j);
  }
}

/// Enough lanes for the rows of B that are read, on average.
int choose_group_bits(const Pattern& a, Index terms) {
  int bits = 0;
  while (1 << bits < warp_size && a.entries << bits < terms) ++bits;
  return bits;
}

bool suits_a_lane_for_each_row(const Backend& backend, const Pattern& a, Index terms) {
  constexpr Index terms_of_a_short_row = 192;
  const bool fills_the_device = a.slices() >= backend.max_teams();
  return fills_the_device && terms <= terms_of_a_short_row * a.rows;
}

/// For each row of C. In all it is no more than the operands' columns and values take.
int choose_stash_room(const Backend& backend, const Pattern& a, const Pattern& b, Index terms) {
  if (!backend.is_accelerator() || a.rows == 0) return 0;
  const Index room = 2 * std::min(terms, a.entries + b.entries) / a.rows;
  return static_cast<int>(std::clamp<Index>(room, 1, FindProductColumns::slots));
}

/// As FindProductColumns describes.
void find_columns(Backend& backend, const Pattern& a, const Pattern& b, Index terms, ColumnStash stash,
                  Index* offsets, LocalIndex* columns) {
  if (backend.is_accelerator()) {
    const FindProductColumns kernel{a, b, choose_group_bits(a, terms), stash, offsets, columns};
    if (stash.rows_side_by_side > 1)
      return for_each_warp(backend, a.slices(), FindShortProductColumns{kernel});
    return for_each_warp(backend, a.rows, kernel);
  }
  const ColumnSlots slots(backend, b.cols, terms);
  slots.zero();
  slots.for_each_row(a.rows, [&](Index row, LocalIndex* last_seen) {
    const auto mark = static_cast<LocalIndex>(row + 1);
    LocalIndex* found = columns != nullptr ? columns + offsets[row] : nullptr;
    Index count = 0;
    for_each_term(a, b, row, [&](Index /*k*/, Index j) {
      if (std::exchange(last_seen[b.columns[j]], mark) == mark) return;
      if (found != nullptr) found[count] = b.columns[j];
      ++count;
    });
    if (found != nullptr) return std::sort(found, found + count);
    offsets[row] = count;
  });
}

}  // namespace

std::optional<ProductPattern> find_product_pattern_within(Index most_entries, const Context& context,
                                                          const Pattern& a, const Pattern& b) {
  Backend& backend = backend_of(context);
  const Timed timed(backend, "sparse times sparse pattern");
  Array<Index> offsets(context, a.rows + 1);
  const auto counts = offsets.device_overwrite();
  const auto totals = reduce(backend, a.rows, CountTerms{a, b, counts.data()});
  if (totals[CountTerms::least_entries] > most_entries) return std::nullopt;
  const Index terms = totals[CountTerms::terms];

  const int room = choose_stash_room(backend, a, b, terms);
  const int side_by_side = suits_a_lane_for_each_row(backend, a, terms) ? warp_size : 1;
  const Buffer<LocalIndex> stashed(backend, ceil_div(a.rows, side_by_side) * side_by_side * room);
  const ColumnStash stash{stashed.data(), room, side_by_side};
  find_columns(backend, a, b, terms, stash, counts.data(), nullptr);
  exclusive_scan(backend, counts.data(), a.rows);
  const Index entries = read_back(backend, counts.data() + a.rows);
  if (entries > most_entries) return std::nullopt;
  Array<LocalIndex> columns(context, entries);
  if (entries > 0)
    find_columns(backend, a, b, terms, stash, counts.data(), columns.device_overwrite().data());
  return ProductPattern{std::move(offsets), std::move(columns), terms};
}

ProductPattern find_product_pattern(const Context& context, const Pattern& a, const Pattern& b) {
  if (auto pattern = find_product_pattern_within(max_entries, context, a, b)) return std::move(*pattern);
  throw InputError(
      fmt::format("the {} × {} product is too large for its indices: it has more than {} entries", a.rows,
                  b.cols, max_entries));
}

template <class V>
void multiply_values(Backend& backend, const Csr<V>& a, const Csr<V>& b, const Pattern& c, Index terms,
                     V* values) {
  if (c.entries == 0) return;
  const Timed timed(backend, "sparse times sparse values",
                    {static_cast<double>(terms) * flops_per_multiply_add<V>,
                     csr_bytes<V>(a) + csr_bytes<V>(b) + csr_bytes<V>(c)});
  if (backend.is_accelerator()) {
    int group_bits = choose_group_bits(a, terms);
    // Fewer rows to a warp, until they fit its scratch memory with some to spare.
    while (1 << group_bits < warp_size &&
           4 * c.entries * (warp_size >> group_bits) > 3 * c.rows * MultiplyRows<V>::room) {
      ++group_bits;
    }
    return for_each_warp(backend, ceil_div(c.rows, warp_size >> group_bits),
                         MultiplyRows<V>{a, b, c, group_bits, values});
  }
  ColumnSlots(backend, c.cols, terms).for_each_row(c.rows, [&](Index row, LocalIndex* places) {
    const Index first = c.offsets[row];
    for (Index k = first, end = c.offsets[row + 1]; k < end; ++k) {
      places[c.columns[k]] = static_cast<LocalIndex>(k - first);
      values[k] = V{};
    }
    for_each_term(a, b, row, [&](Index k, Index j) {
      values[first + places[b.columns[j]]] += a.values[k] * b.values[j];
    });
  });
}

#define RV_INSTANTIATE(V) \
  template void multiply_values(Backend&, const Csr<V>&, const Csr<V>&, const Pattern&, Index, V*);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
