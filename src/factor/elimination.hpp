#pragma once

// The order in which a factorisation eliminates the unknowns. Nothing is ever permuted by it: vectors and
// factors stay in the matrix's own numbering, in which the rows of a stencil share their column offsets.

#include "core/buffer.hpp"
#include "factor/factor_pattern.hpp"
#include "factor/label_rows.hpp"

namespace resolvent::detail {

class Elimination {
 public:
  static Elimination natural(Backend& backend, Index rows);
  /// Colour by colour, where no two neighbours have one colour. Few colours make few levels.
  static Elimination multicolour(Backend& backend, const Pattern& pattern);
  /// The levels of the natural order, dealt out to so many colours in turn. A sweep then has about that many
  /// levels, and yet carries a disturbance across as many unknowns, which transport needs.
  static Elimination cyclic(Backend& backend, const Pattern& pattern, int colours);
  static Elimination given(Backend& backend, const host::Order& order);
  /// The same order for blocks of so many unknowns, which are eliminated one after another.
  Elimination of_blocks(Backend& backend, int size) const;

  /// The unknown at each step, and each unknown's step.
  const Index* order() const { return order_.data(); }
  const LocalIndex* ranks() const { return ranks_.data(); }
  host::Order on_host(Backend& backend) const;

 private:
  Elimination(Backend& backend, Buffer<Index> order);

  Buffer<Index> order_;
  Buffer<LocalIndex> ranks_;
};

/// Whether it found colours, 0 and 1, of which no two neighbours share one. The pattern is as a
/// FactorPattern's.
bool colour_with_two(Backend& backend, const Pattern& pattern, Index* colours);

struct OwnIndex {
  RV_KERNEL Index operator()(Index i) const { return i; }
};

struct UnknownOfBlock {
  const Index* blocks;
  int size;
  RV_KERNEL Index operator()(Index step) const { return blocks[step / size] * size + step % size; }
};

struct InvertOrder {
  const Index* order;
  LocalIndex* ranks;
  RV_KERNEL void operator()(Index step) const { ranks[order[step]] = static_cast<LocalIndex>(step); }
};

// Where two colours may be enough, they are the parities of the depths in a forest, which pointer jumping
// finds with no chain of dependent steps. A link is 2 × an ancestor + the parity of the distance to it.

/// A row's parent is its nearest neighbour before it.
struct LinkToParent {
  Pattern pattern;

  RV_KERNEL unsigned operator()(Index row) const {
    const Index diagonal = find_entry(pattern, row, row);
    return diagonal > pattern.begin(row) ? 2U * pattern.columns[diagonal - 1] + 1
                                         : 2U * static_cast<unsigned>(row);
  }
};

/// Every link that a thread may read is true, so the result does not depend on the timing.
struct JumpToRoot {
  unsigned* links;

  RV_KERNEL void operator()(Index row) const {
    for (unsigned link = load_published(links + row);;) {
      const unsigned onward = load_published(links + link / 2);
      if (onward / 2 == link / 2) return;
      publish(links + row, link = onward ^ (link & 1));
    }
  }
};

/// Writes the parities as colours, and finds a row that has a neighbour of its own colour.
struct ColourByParity {
  using Sum = FirstIndex;
  Pattern pattern;
  const unsigned* links;
  Index* colours;

  RV_KERNEL void operator()(Index row, Sum& clash) const {
    int alike = 0;
    for (Index k = pattern.begin(row), end = pattern.end(row); k < end; ++k) {
      alike += (links[pattern.columns[k]] ^ links[row]) % 2 == 0 ? 1 : 0;
    }
    colours[row] = links[row] % 2;
    clash.note(row, alike > 1);
  }
};

/// The least colour that no earlier neighbour has. Rows that need more all get the last one: that only makes
/// more levels, as does a pattern that is not symmetric.
struct GreedyColour {
  static constexpr int colours = 128;
  Pattern pattern;

  struct Seen {
    Sums<LaneMask, colours / warp_size> used;

    RV_KERNEL void add(int colour) {
      RV_UNROLL
      for (int word = 0; word < colours / warp_size; ++word)
        used[word] |= word == colour / warp_size ? LaneMask{1} << colour % warp_size : 0;
    }
    RV_KERNEL int label() const {
      RV_UNROLL
      for (int word = 0; word < colours / warp_size; ++word) {
        if (used[word] != all_lanes) return warp_size * word + first_lane(~used[word]);
      }
      return colours - 1;
    }
  };

  RV_KERNEL static Index row(Index position) { return position; }
  RV_KERNEL Index end(Index row) const { return find_entry(pattern, row, row); }
};

/// One more than the greatest level of an earlier neighbour.
struct NaturalLevel {
  Pattern pattern;

  struct Seen {
    int level = 0;
    RV_KERNEL void add(int earlier) { level = std::max(level, earlier + 1); }
    RV_KERNEL int label() const { return level; }
  };

  RV_KERNEL static Index row(Index position) { return position; }
  RV_KERNEL Index end(Index row) const { return find_entry(pattern, row, row); }
};

struct ColourFromLabel {
  const int* labels;
  int colours;
  RV_KERNEL Index operator()(Index row) const { return (labels[row] - 1) % colours; }
};

}  // namespace resolvent::detail
