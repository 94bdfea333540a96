#pragma once

// The kernels of M⁻¹r = (I + D⁻¹U)⁻¹ (I + D⁻¹L)⁻¹ D⁻¹ P r. With D taken out first, each sweep is
// out[row] = in[row] − Σ value × out[column], and in place it need not visit a row that has no entries.

#include "factor/triangular/pending.hpp"
#include "factor/triangular/sweep_layout.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

template <class V>
struct ReciprocalOf {
  const V* values;
  RV_KERNEL V operator()(Index i) const { return V{1} / values[i]; }
};

/// The passes before and between the sweeps. Each part is left out if its pointer is null.
template <class V>
struct PrepareSweep {
  static constexpr int occupancy = 4;
  Index rows;
  StopFlags stopped;
  const V* reciprocals;  ///< out = D⁻¹ in

  Columns<const V> in;
  Columns<V> out;
  Columns<V> pending;
  unsigned* tickets;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    if (tickets != nullptr && team.index() == 0 && team.leads()) tickets[column] = 0;
    if (stopped[column]) return;
    if (reciprocals != nullptr) {
      team.generate(rows, out[column],
                    [&](Index i) { return load_streaming(reciprocals + i) * in[column][i]; });
    }
    if (pending.data != nullptr)
      team.generate(rows, pending[column], [](Index) { return Pending<V>::value(); });
  }
};

/// Adds up a gang's products from its packed values, which are of type Stored.
template <class V, class Stored>
struct PackedRows {
  using Item = PackedGang;
  static constexpr int in_flight = loads_in_flight<V>;

  const PackedGang* items;
  const Word* words;
  const Stored* values;

  RV_KERNEL static const Gang& gang(const Item& item) { return item.gang; }

  /// Steps past the last repeat it, and count as padding: loads that need a test cost twice the registers.
  /// `with_row()` is called where a load that needs the row does not hold up those of the matrix.
  template <class Inputs, class WithRow>
  RV_KERNEL V lane_sum(const Item& item, int lane, LocalIndex row, Inputs inputs, WithRow with_row) const {
    const Stored* own_values = kept(values + item.first_value(lane));
    const Word* own_words = kept(item.words(words, lane));
    V sum{};
    if (item.steps == 0) with_row();
    for (int first = 0; first < item.steps; first += in_flight) {
      Sums<Stored, in_flight> entries;
      Sums<int, in_flight> columns;
      RV_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        const int step = std::min(first + k, item.steps - 1);
        entries[k] = load_streaming(own_values + Index{step} * warp_size);
        columns[k] = own_words[Index{step} * item.words_per_step];
      }
      loads_issued();
      if (first == 0) with_row();
      RV_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        columns[k] = first + k < item.steps && !Padding<Stored>::is(entries[k]) ? row + columns[k] : -1;
      }
      const Sums<V, in_flight> found = inputs(columns);
      RV_UNROLL
      for (int k = 0; k < in_flight; ++k)
        sum += columns[k] >= 0 ? static_cast<V>(entries[k]) * found[k] : V{};
    }
    return sum;
  }
};

template <class V>
struct CsrRows {
  using Item = Gang;

  const Gang* items;
  Csr<V> triangle;

  RV_KERNEL static const Gang& gang(const Item& item) { return item; }

  template <class Inputs, class WithRow>
  RV_KERNEL V lane_sum(const Gang& item, int lane, LocalIndex row, Inputs inputs, WithRow with_row) const {
    with_row();
    V sum{};
    for (Index k = triangle.begin(row) + item.part(lane), end = triangle.end(row); k < end;
         k += item.lanes()) {
      sum += triangle.values[k] * inputs(Sums<int, 1>{{triangle.columns[k]}})[0];
    }
    return sum;
  }
};

/// `store(row, in[row] − Σ value × unknown)` for a gang's rows. `inputs(columns)` gives the unknowns; a
/// negative column asks for none.
template <class V, class Warp, class Rows, class Inputs, class Store>
RV_KERNEL void solve_gang(Warp warp, const Rows& rows_of, const typename Rows::Item& item,
                          const LocalIndex* schedule_rows, const V* in, Inputs inputs, Store store) {
  const Gang& gang = Rows::gang(item);
  auto rows = warp.template per_lane<LocalIndex>();
  auto sums = warp.template per_lane<V>();
  auto right_sides = warp.template per_lane<V>();
  warp.each([&](int lane) {
    rows[lane] = gang.row(schedule_rows, lane);
    sums[lane] =
        rows_of.lane_sum(item, lane, rows[lane], inputs, [&] { right_sides[lane] = in[rows[lane]]; });
  });
  warp.sum_groups(sums, gang.lanes());
  warp.sync();
  warp.each([&](int lane) {
    if (gang.part(lane) == 0 && gang.has_row(lane)) store(rows[lane], right_sides[lane] - sums[lane]);
  });
}

/// One level, in place. The levels before it are done.
template <class V, class Rows>
struct SweepLevel {
  static constexpr int occupancy = 4;
  Rows rows_of;
  const LocalIndex* schedule_rows;
  Index first_gang;
  int gangs;
  LocalIndex first_done;  ///< Any row of level 0, which padding can read while the others are written.
  Columns<V> x;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (stopped[team.column()]) return;
    V* unknowns = kept(x[team.column()]);
    const auto inputs = [&]<int Count>(const Sums<int, Count>& columns) {
      Sums<V, Count> found;
      RV_UNROLL
      for (int k = 0; k < Count; ++k) found[k] = unknowns[columns[k] < 0 ? first_done : columns[k]];
      if constexpr (Count > 1) loads_issued();
      return found;
    };
    team.for_each_warp(rows_of.items + first_gang, gangs, [&](auto warp, int /*index*/, const auto& item) {
      solve_gang(warp, rows_of, item, schedule_rows, unknowns, inputs,
                 [&](LocalIndex row, V result) { unknowns[row] = result; });
    });
  }
};

/// All levels in one launch, from `in` to `out`, whose entries are pending. A gang loads its part of the
/// matrix before it waits, so that only the unknowns' trip through the cache lies between one level and the
/// next.
template <class V, class Rows>
struct SweepInTurn {
  static constexpr int occupancy = 3;
  Rows rows_of;
  const LocalIndex* schedule_rows;
  Columns<const V> in;
  Columns<V> out;
  StopFlags stopped;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, int column, Index index) const {
    const typename Rows::Item item = rows_of.items[index];
    if (stopped[column]) return;
    V* unknowns = kept(out[column]);
    LocalIndex gate = Rows::gang(item).gate;
    const auto inputs = [&]<int Count>(const Sums<int, Count>& columns) {
      // A row with rounds to go can use the time, since its first entries need rows that were done long ago.
      if (gate >= 0 && Rows::gang(item).lanes() < warp_size) Pending<V>::await(unknowns + gate);
      gate = -1;
      Sums<V, Count> found;
      RV_UNROLL
      for (int k = 0; k < Count; ++k) found[k] = columns[k] < 0 ? V{} : Pending<V>::value();
      keep_trying([&] {
        RV_UNROLL
        for (int k = 0; k < Count; ++k) {
          if (Pending<V>::is(found[k])) found[k] = load_published(unknowns + columns[k]);
        }
        bool all_arrived = true;
        RV_UNROLL
        for (int k = 0; k < Count; ++k) all_arrived &= !Pending<V>::is(found[k]);
        return all_arrived;
      });
      return found;
    };
    solve_gang(warp, rows_of, item, schedule_rows, in[column], inputs,
               [&](LocalIndex row, V result) { Pending<V>::deliver(unknowns + row, result); });
  }
};

/// What a sweep keeps of an entry of L or U: its quotient by the row's pivot.
template <class V>
struct ScaledEntries {
  TriangleView triangle;
  const V* factors;
  const V* pivots;

  RV_KERNEL V operator()(Index row, Index k) const { return factors[triangle.origins[k]] / pivots[row]; }
};

template <class V>
struct FillCsrRows {
  ScaledEntries<V> entries;
  V* values;

  RV_KERNEL void operator()(Index row) const {
    for (Index k = entries.triangle.begin(row); k < entries.triangle.end(row); ++k)
      values[k] = entries(row, k);
  }
};

template <class V, class Stored>
struct FillPackedRows {
  static constexpr int occupancy = 4;
  ScaledEntries<V> entries;
  const LocalIndex* schedule_rows;
  const PackedGang* gangs;
  const Word* words;
  Stored* values;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    const PackedGang own = gangs[index];
    warp.each([&](int lane) {
      const LocalIndex row = own.gang.row(schedule_rows, lane);
      const Index end = entries.triangle.end(row);
      Index next = own.gang.has_row(lane) ? entries.triangle.begin(row) : end;
      for (Index step = 0; step < own.steps; ++step) {
        Index taken = next + own.gang.part(lane);
        if (own.words_per_step == warp_size) {
          next += own.gang.lanes();
        } else {
          taken = match(words + own.first_word + step * own.words_per_step, own.gang, lane, row, next, end);
        }
        values[own.first_value(lane) + step * warp_size] =
            taken < end ? Padding<Stored>::escaped(static_cast<Stored>(entries(row, taken)))
                        : Padding<Stored>::value();
      }
    });
  }

  /// Moves `next` past the row's entries at one step's shared offsets, and returns the lane's among them, or
  /// `end`.
  RV_KERNEL Index match(const Word* offsets, const Gang& gang, int lane, LocalIndex row, Index& next,
                        Index end) const {
    Index taken = end;
    for (int part = 0; part < gang.lanes() && next < end; ++part) {
      if (entries.triangle.columns[next] - row != offsets[part]) continue;
      if (part == gang.part(lane)) taken = next;
      ++next;
    }
    return taken;
  }
};

}  // namespace resolvent::detail
