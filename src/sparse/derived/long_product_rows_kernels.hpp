#pragma once

#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

/// The terms of one row of A B, numbered in the order of A's row.
struct TermsOfRow {
  struct Factors {
    Index in_a;
    Index in_b;
  };

  Pattern a;
  Pattern b;
  Index row;
  const Index* first_terms;

  RV_KERNEL Factors operator[](Index term) const {
    const Index entry = lower_bound(first_terms, 0, a.length(row), term + 1) - 1;
    const Index k = a.offsets[row] + entry;
    return {k, b.offsets[a.columns[k]] + term - first_terms[entry]};
  }
};

struct CountTermsOfEntry {
  TermsOfRow terms;
  RV_KERNEL Index operator()(Index entry) const {
    return terms.b.length(terms.a.columns[terms.a.offsets[terms.row] + entry]);
  }
};

struct KeyTermsByColumn {
  TermsOfRow terms;
  Index* columns;
  Index* origins;

  RV_KERNEL void operator()(Index term) const {
    columns[term] = terms.b.columns[terms[term].in_b];
    origins[term] = term;
  }
};

struct MarkNewColumns {
  const Index* columns;
  RV_KERNEL Index operator()(Index k) const { return k == 0 || columns[k] != columns[k - 1] ? 1 : 0; }
};

struct ListNewColumns {
  const Index* columns;
  const Index* places;
  LocalIndex* distinct;

  RV_KERNEL void operator()(Index k) const {
    if (places[k + 1] > places[k]) distinct[places[k]] = static_cast<LocalIndex>(columns[k]);
  }
};

/// For each entry of the row, and the end.
struct FindFirstTerm {
  const Index* sorted;
  Index terms;
  const LocalIndex* columns;
  Index count;

  RV_KERNEL Index operator()(Index k) const {
    return k < count ? lower_bound(sorted, 0, terms, columns[k]) : terms;
  }
};

template <class V>
struct MultiplyTerm {
  TermsOfRow terms;
  const Index* origins;
  const V* a_values;
  const V* b_values;

  RV_KERNEL V operator()(Index k) const {
    const auto [in_a, in_b] = terms[origins[k]];
    return a_values[in_a] * b_values[in_b];
  }
};

/// Its "rows" are the terms of each entry.
template <class V>
struct AddUpTerms {
  static constexpr int entries_per_lane = 8;
  using Sum = V;
  const V* products;
  V* values;

  RV_KERNEL static bool skips(Index /*entry*/) { return false; }
  RV_KERNEL V load(Index /*entry*/, Index k) const { return products[k]; }
  RV_KERNEL static void add(Index /*entry*/, Index /*k*/, V product, Sum& sum) { sum += product; }
  RV_KERNEL void finish(Index entry, Sum sum) const { values[entry] = sum; }
};

}  // namespace resolvent::detail
