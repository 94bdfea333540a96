#pragma once

#include "core/atomics.hpp"
#include "sparse/derived/long_product_rows.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

/// Lists the rows whose count is negative, in any order.
struct ListLongRows {
  const Index* counts;
  int* listed;
  Index* rows;

  RV_KERNEL void operator()(Index row) const {
    if (counts[row] < 0) rows[atomic_add(listed, 1)] = row;
  }
};

/// The terms of one row of A B, numbered in the order of A's row.
struct TermsOfRow {
  Pattern a;
  Pattern b;
  Index row;
  const Index* first_terms;

  RV_KERNEL TermFactors operator[](Index term) const {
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

/// It runs over the sorted terms, and their end.
struct ListNewColumns {
  const Index* columns;
  Index terms;
  const Index* places;
  LocalIndex* distinct;
  Index* first_terms;

  RV_KERNEL void operator()(Index k) const {
    if (k < terms && places[k + 1] == places[k]) return;
    first_terms[places[k]] = k;
    if (k < terms) distinct[places[k]] = static_cast<LocalIndex>(columns[k]);
  }
};

struct FactorsOfOrigin {
  TermsOfRow terms;
  const Index* origins;
  RV_KERNEL TermFactors operator()(Index k) const { return terms[origins[k]]; }
};

/// Its "rows" are the terms of each entry.
template <class V>
struct AddUpTerms {
  using Sum = V;
  const TermFactors* factors;
  const V* a_values;
  const V* b_values;
  const Index* row_offset;
  V* values;

  RV_KERNEL static bool skips(Index /*entry*/) { return false; }
  RV_KERNEL V load(Index /*entry*/, Index k) const {
    return a_values[factors[k].in_a] * b_values[factors[k].in_b];
  }
  RV_KERNEL static void add(Index /*entry*/, Index /*k*/, V product, Sum& sum) { sum += product; }
  RV_KERNEL void finish(Index entry, Sum sum) const { values[*row_offset + entry] = sum; }
};

}  // namespace resolvent::detail
