#include "batch/analysis.hpp"

#include <algorithm>
#include <limits>

#include "ordering/graph.hpp"
#include "ordering/orderings.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail::batch {

namespace {

using Lists = std::vector<std::vector<int>>;

std::vector<int> places_in(const host::Order& order) { return host::steps_of(order, std::ssize(order)); }

void sort_and_merge(std::vector<int>& list) {
  std::sort(list.begin(), list.end());
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

/// The pattern of A + Aᵀ + I.
host::Pattern graph_of(const std::vector<Entry>& entries, int rows) {
  Lists neighbours(rows);
  for (const Entry& entry : entries) {
    neighbours[entry.row].push_back(entry.column);
    neighbours[entry.column].push_back(entry.row);
  }
  host::Pattern graph{{0}, {}};
  for (int row = 0; row < rows; ++row) {
    neighbours[row].push_back(row);
    sort_and_merge(neighbours[row]);
    graph.columns.insert(graph.columns.end(), neighbours[row].begin(), neighbours[row].end());
    graph.offsets.push_back(std::ssize(graph.columns));
  }
  return graph;
}

/// The columns of L, below the diagonal.
struct Structure {
  Lists below;
  std::vector<int> levels;  ///< Of each step.
  double terms = 0;
};

/// With fill, a column passes its rows on to the first of them. It then stops once there are too many terms.
Structure structure_of(const std::vector<Entry>& entries, const PivotOrder& order, Fill fill) {
  const std::vector<int> row_steps = places_in(order.rows);
  const std::vector<int> column_steps = places_in(order.columns);
  Structure found{Lists(row_steps.size()), std::vector<int>(row_steps.size())};
  for (const Entry& entry : entries) {
    const auto [k, i] = std::minmax(row_steps[entry.row], column_steps[entry.column]);
    if (i != k) found.below[k].push_back(i);
  }
  for (int k = 0; k < std::ssize(row_steps) && found.terms <= most_terms; ++k) {
    std::vector<int>& rows = found.below[k];
    sort_and_merge(rows);
    for (const int i : rows) found.levels[i] = std::max(found.levels[i], found.levels[k] + 1);
    if (fill == Fill::none || rows.empty()) continue;
    found.terms += static_cast<double>(rows.size()) * static_cast<double>(rows.size() + 1) / 2;
    std::vector<int>& parent = found.below[rows.front()];
    parent.insert(parent.end(), rows.begin() + 1, rows.end());
  }
  return found;
}

/// The places of the keys in ascending order, with ties as they were.
host::Order sorted_by(const std::vector<int>& keys) {
  host::Order order = host::natural_order(std::ssize(keys));
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return keys[a] < keys[b]; });
  return order;
}

/// Fills in the steps, the columns, and each sum's place.
void number_positions(const Lists& below, const PivotOrder& order, HostSchedule& schedule) {
  const auto n = static_cast<int>(below.size());
  std::vector<int> ends(n + 1, 1);
  ends[0] = 0;
  for (const std::vector<int>& rows : below) {
    for (const int i : rows) ++ends[i + 1];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  const std::vector<int> starts = ends;
  schedule.columns.resize(starts[n]);
  for (int k = 0; k < n; ++k) {
    schedule.steps.push_back(
        {starts[k], static_cast<int>(schedule.places.size()), order.rows[k], order.columns[k]});
    const auto add = [&](int i) {
      schedule.columns[ends[i]] = k;
      schedule.places.push_back({ends[i]++, i});
      schedule.diagonals.push_back(starts[k + 1] - 1);
    };
    add(k);
    for (const int i : below[k]) add(i);
  }
  schedule.steps.push_back({starts[n], starts[n], 0, 0});
}

/// The terms of (i, k) are the columns before k that rows i and k share.
void list_terms(HostSchedule& schedule) {
  const auto n = static_cast<int>(schedule.steps.size()) - 1;
  constexpr int absent = -1;
  std::vector<int> in_pivot_row(n, absent);
  for (int k = 0; k < n; ++k) {
    const Step step = schedule.steps[k];
    const Step next = schedule.steps[k + 1];
    for (int own = step.first_position; own + 1 < next.first_position; ++own)
      in_pivot_row[schedule.columns[own]] = own;
    for (int sum = step.first_sum; sum < next.first_sum; ++sum) {
      const EntryPlace place = schedule.places[sum];
      schedule.sums.push_back(
          {place.position, static_cast<int>(schedule.terms.size()), no_source, no_source});
      for (int own = schedule.steps[place.step].first_position; own < place.position; ++own) {
        const int pivot = in_pivot_row[schedule.columns[own]];
        if (pivot != absent) schedule.terms.push_back({own, pivot});
      }
    }
    for (int own = step.first_position; own < next.first_position; ++own)
      in_pivot_row[schedule.columns[own]] = absent;
    if (static_cast<double>(schedule.terms.size()) > most_terms)
      throw InputError("this pattern's rows are too long for a batch's ILU(0); name -pc_type jacobi");
  }
  schedule.sums.push_back({0, static_cast<int>(schedule.terms.size()), no_source, no_source});
}

void note_sources(const std::vector<Entry>& entries, const PivotOrder& order, HostSchedule& schedule) {
  const std::vector<int> row_steps = places_in(order.rows);
  const std::vector<int> column_steps = places_in(order.columns);
  for (const Entry& entry : entries) {
    const int i = row_steps[entry.row];
    const int j = column_steps[entry.column];
    const EntryPlace* places = schedule.places.data();
    const Step* step = &schedule.steps[std::min(i, j)];
    const EntryPlace* found =
        std::partition_point(places + step[0].first_sum, places + step[1].first_sum,
                             [&](EntryPlace place) { return place.step < std::max(i, j); });
    EntrySum& sum = schedule.sums[found - places];
    (i >= j ? sum.lower_source : sum.upper_source) = entry.source;
  }
}

void list_levels(const std::vector<int>& levels, HostSchedule& schedule) {
  const auto n = static_cast<int>(levels.size());
  for (int first = 0, last = 0; first < n; first = last) {
    while (last < n && levels[last] == levels[first]) ++last;
    const Step from = schedule.steps[first];
    const Step to = schedule.steps[last];
    const int sums = to.first_sum - from.first_sum;
    const int terms = schedule.sums[to.first_sum].first_term - schedule.sums[from.first_sum].first_term;
    schedule.levels.push_back({.first_step = first,
                               .first_sum = from.first_sum,
                               .mean_terms = terms / sums,
                               .mean_row = (to.first_position - from.first_position) / (last - first) - 1,
                               .mean_column = sums / (last - first) - 1});
  }
  schedule.levels.push_back({n, schedule.steps[n].first_sum, 0, 0, 0});
}

}  // namespace

Elimination elimination_by(const std::vector<Entry>& entries, PivotOrder order) {
  const Structure structure = structure_of(entries, order, Fill::complete);
  return {std::move(order),
          structure.terms <= most_terms ? structure.terms : std::numeric_limits<double>::infinity(),
          *std::max_element(structure.levels.begin(), structure.levels.end()) + 1};
}

Elimination cheapest_elimination(const std::vector<Entry>& entries, int rows, double level_cost) {
  const host::Pattern graph = graph_of(entries, rows);
  const auto by = [&](const host::Order& order) { return elimination_by(entries, {order, order}); };
  const auto cost = [&](const Elimination& own) { return own.terms + level_cost * own.levels; };
  Elimination by_degree = by(host::approximate_minimum_degree(graph.view()));
  Elimination dissected = by(dissection_by_level_sets(graph.view()));
  return cost(dissected) < cost(by_degree) ? std::move(dissected) : std::move(by_degree);
}

PivotOrder colour_order(const std::vector<Entry>& entries, int rows) {
  const host::Pattern graph = graph_of(entries, rows);
  std::vector<int> colours(rows);
  std::vector<int> last_seen_from(rows, -1);
  for (int row = 0; row < rows; ++row) {
    for (const int other : host::columns_of(graph.view(), row)) {
      if (other < row) last_seen_from[colours[other]] = row;
    }
    while (last_seen_from[colours[row]] == row) ++colours[row];
  }
  const host::Order order = sorted_by(colours);
  return {order, order};
}

HostSchedule schedule_of(const std::vector<Entry>& entries, const PivotOrder& order, Fill fill) {
  PivotOrder by_levels;
  for (const int k : sorted_by(structure_of(entries, order, fill).levels)) {
    by_levels.rows.push_back(order.rows[k]);
    by_levels.columns.push_back(order.columns[k]);
  }
  const Structure structure = structure_of(entries, by_levels, fill);
  HostSchedule schedule;
  number_positions(structure.below, by_levels, schedule);
  list_terms(schedule);
  note_sources(entries, by_levels, schedule);
  list_levels(structure.levels, schedule);
  return schedule;
}

}  // namespace resolvent::detail::batch
