#include "sparse/derived/cpu_matrix_product.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/launch.hpp"

namespace resolvent::detail {

namespace {

/// The threads have no more slots than there are terms, unless there is only one.
int teams_with_slots(const Backend& backend, Index cols, Index terms) {
  return static_cast<int>(std::clamp<Index>(terms / (cols + 1), 1, backend.teams(terms, 1)));
}

/// `work(team, its first row, the end of its rows)`
template <class Work>
struct ShareRows {
  static constexpr CpuRole cpu_role = CpuRole::set_up;
  Index rows;
  Work work;

  void operator()(cpu::Team team) const {
    work(team.index(), rows * team.index() / team.count(), rows * (team.index() + 1) / team.count());
  }
};

template <class Work>
void share_rows(Backend& backend, int teams, Index rows, Work work) {
  cpu::launch(static_cast<CpuBackend&>(backend), {teams}, ShareRows<Work>{rows, work});
}

/// The rows of B are short and uneven, so a loop over each would end in a mispredicted branch. Instead they
/// are copied to a list in runs of a fixed length, of which the excess is overwritten.
struct TermList {
  static constexpr int run = 8;
  static constexpr int room = 512;

  /// `copy(position in A, position in B, position in the list, count)` and, whenever the list is full and at
  /// the end, `use(its length)`.
  template <class Copy, class Use>
  static void of_row(const Pattern& a, const Pattern& b, Index row, Copy copy, Use use) {
    int listed = 0;
    for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k) {
      Index j = b.offsets[a.columns[k]];
      const Index last = b.offsets[a.columns[k] + 1];
      do {
        const auto count = static_cast<int>(std::min<Index>(last - j, run));
        if (j + run <= b.entries) {
          copy(k, j, listed, std::integral_constant<int, run>{});
        } else {
          copy(k, j, listed, count);
        }
        listed += count;
        if (listed > room - run) use(std::exchange(listed, 0));
        j += run;
      } while (j < last);
    }
    use(listed);
  }
};

/// Lists the row's columns in `found`, in no order, and returns their number.
Index list_product_columns(const Pattern& a, const Pattern& b, Index row, LocalIndex* last_seen,
                           LocalIndex* found) {
  std::array<LocalIndex, TermList::room> columns;  // NOLINT(*-member-init)
  const auto mark = static_cast<LocalIndex>(row + 1);
  Index count = 0;
  TermList::of_row(
      a, b, row,
      [&](Index /*k*/, Index j, int place, auto length) {
        std::copy_n(b.columns + j, +length, &columns[place]);
      },
      [&](int length) {
        // The new ones are listed afterwards, so that no load waits for the place of a store.
        constexpr int word = 64;
        for (int first = 0; first < length; first += word) {
          std::uint64_t are_new = 0;
          for (int t = 0, end = std::min(word, length - first); t < end; ++t)
            are_new |= std::uint64_t{std::exchange(last_seen[columns[first + t]], mark) != mark} << t;
          for (; are_new != 0; are_new &= are_new - 1)
            found[count++] = columns[first + std::countr_zero(are_new)];
        }
      });
  return count;
}

/// The columns are distinct, and have room for a run more. Where they are few, each one's place is counted,
/// which takes no branch that depends on them.
void copy_in_order(LocalIndex* found, Index count, LocalIndex* sorted) {
  constexpr Index few = 256;
  if (count > few) return std::sort(sorted, std::copy_n(found, count, sorted));
  for (Index first = 0; first < count; first += TermList::run) {
    std::array<int, TermList::run> places{};
    for (Index k = 0; k < count; ++k) {
#pragma omp simd
      for (int i = 0; i < TermList::run; ++i) places[i] += found[k] < found[first + i] ? 1 : 0;
    }
    for (int i = 0; i < TermList::run && first + i < count; ++i) sorted[places[i]] = found[first + i];
  }
}

/// A thread has a mark for each column, and a list.
Index slots_of_a_thread(Index cols) { return 2 * cols + TermList::run; }

template <class V>
void multiply_row(const Csr<V>& a, const Csr<V>& b, const Pattern& c, Index row, V* sums, V* values) {
  std::array<LocalIndex, TermList::room> columns;                  // NOLINT(*-member-init)
  alignas(V) std::array<char, TermList::room * sizeof(V)> memory;  // NOLINT(*-member-init)
  V* terms = reinterpret_cast<V*>(memory.data());
  TermList::of_row(
      a, b, row,
      [&](Index k, Index j, int place, auto length) {
        std::copy_n(b.columns + j, +length, &columns[place]);
        const V factor = a.values[k];
#pragma omp simd
        for (int t = 0; t < +length; ++t) terms[place + t] = factor * b.values[j + t];
      },
      [&](int length) {
        for (int t = 0; t < length; ++t) sums[columns[t]] += terms[t];
      });
  for (Index k = c.offsets[row], end = c.offsets[row + 1]; k < end; ++k)
    values[k] = std::exchange(sums[c.columns[k]], V{});
}

/// The sizes are those of the blocks, and may be constants.
template <class V>
void multiply_block_row(const Csr<V>& a, const Csr<V>& b, const Pattern& c, Index row, LocalIndex* places,
                        V* values, int rows, auto inner, auto cols) {
  const Index length = c.length(row);
  const Index a_length = a.length(row);
  V* sums = values + c.offsets[row];
  for (Index j = 0; j < length; j += cols) places[c.columns[c.offsets[row] + j]] = static_cast<LocalIndex>(j);
  std::fill_n(sums, rows * length, V{});
  for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; k += inner) {
    const Index b_length = b.length(a.columns[k]);
    for (Index j = b.offsets[a.columns[k]], last = j + b_length; j < last; j += cols) {
      for (int p = 0; p < rows; ++p) {
        V* target = sums + p * length + places[b.columns[j]];
        const V* factors = a.values + k + p * a_length;
#pragma omp simd
        for (int t = 0; t < +cols; ++t) {
          V sum = target[t];
          for (int q = 0; q < inner; ++q) sum += factors[q] * b.values[j + q * b_length + t];
          target[t] = sum;
        }
      }
    }
  }
}

}  // namespace

CpuProductColumns::CpuProductColumns(Backend& backend, const Pattern& a, const Pattern& b, Index terms)
    : backend_(backend),
      a_(a),
      b_(b),
      teams_(teams_with_slots(backend, b.cols, terms)),
      room_(std::min(terms, 2 * (a.entries + b.entries)) / teams_),
      slots_(backend, slots_of_a_thread(b.cols) * teams_),
      stash_(backend, room_ * teams_) {}

void CpuProductColumns::count(Index* counts) const {
  slots_.zero();
  share_rows(backend_, teams_, a_.rows, [this, counts, a = a_, b = b_](int team, Index first, Index end) {
    LocalIndex* last_seen = slots_.data() + team * slots_of_a_thread(b.cols);
    LocalIndex* found = last_seen + b.cols;
    Index before = 0;
    for (Index row = first; row < end; before += counts[row++]) {
      counts[row] = list_product_columns(a, b, row, last_seen, found);
      if (before + counts[row] <= room_)
        copy_in_order(found, counts[row], stash_.data() + team * room_ + before);
    }
  });
}

void CpuProductColumns::write(const Index* offsets, LocalIndex* columns) const {
  share_rows(backend_, teams_, a_.rows, [this, offsets, columns](int team, Index first, Index end) {
    const Index* kept = std::upper_bound(offsets + first, offsets + end + 1, offsets[first] + room_) - 1;
    std::copy_n(stash_.data() + team * room_, *kept - offsets[first], columns + offsets[first]);
    LocalIndex* last_seen = slots_.data() + team * slots_of_a_thread(b_.cols);
    LocalIndex* found = last_seen + b_.cols;
    std::fill_n(last_seen, b_.cols, 0);
    for (Index row = kept - offsets; row < end; ++row)
      copy_in_order(found, list_product_columns(a_, b_, row, last_seen, found), columns + offsets[row]);
  });
}

template <class V>
void multiply_values_on_cpu(Backend& backend, const Csr<V>& a, const Csr<V>& b, const Pattern& c, Index terms,
                            V* values, ProductBlocks blocks) {
  const int teams = teams_with_slots(backend, c.cols, terms);
  if (blocks.are_scalars()) {
    const Buffer<V> sums(backend, c.cols * teams);
    sums.zero();
    return share_rows(backend, teams, c.rows, [=, sums = sums.data()](int team, Index first, Index end) {
      for (Index row = first; row < end; ++row) multiply_row(a, b, c, row, sums + team * c.cols, values);
    });
  }
  const Buffer<LocalIndex> places(backend, c.cols * teams);
  const auto multiply = [&](auto inner, auto cols) {
    share_rows(backend, teams, c.rows / blocks.rows,
               [=, places = places.data()](int team, Index first, Index end) {
                 for (Index node = first; node < end; ++node) {
                   multiply_block_row(a, b, c, node * blocks.rows, places + team * c.cols, values,
                                      blocks.rows, inner, cols);
                 }
               });
  };
  // Solids have three unknowns a node, and six rigid-body modes.
  constexpr std::integral_constant<int, 3> three;
  constexpr std::integral_constant<int, 6> six;
  if constexpr (!is_complex<V>) {
    if (blocks.inner == 3 && blocks.cols == 3) return multiply(three, three);
    if (blocks.inner == 3 && blocks.cols == 6) return multiply(three, six);
    if (blocks.inner == 6 && blocks.cols == 6) return multiply(six, six);
  }
  multiply(blocks.inner, blocks.cols);
}

#define RV_INSTANTIATE(V)                                                                                 \
  template void multiply_values_on_cpu(Backend&, const Csr<V>&, const Csr<V>&, const Pattern&, Index, V*, \
                                       ProductBlocks);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
