#include "output/pattern_plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace resolvent::cli {

namespace {

constexpr Index most_cells = 280;
constexpr Index longest_side = 560;
constexpr Index shortest_side = 56;  // So that a very tall or wide matrix can still be seen.

Index parts_of(Index length, Index part) { return std::max<Index>(1, (length + part - 1) / part); }

Index side_of(Index length, Index other) {
  return std::max(shortest_side, longest_side * length / std::max({length, other, Index{1}}));
}

Index cell_length(Index length, Index other) {
  return parts_of(length, side_of(length, other) * most_cells / longest_side);
}

}  // namespace

PatternPlot::PatternPlot(Index rows, Index cols)
    : rows_(rows),
      cols_(cols),
      cell_rows_(cell_length(rows, cols)),
      cell_cols_(cell_length(cols, rows)),
      grid_rows_(parts_of(rows, cell_rows_)),
      grid_cols_(parts_of(cols, cell_cols_)),
      counts_(grid_rows_ * grid_cols_) {}

// A rectangle for each run of cells whose counts lie in that range.
std::string PatternPlot::outline_of(Index least, Index most) const {
  const auto is_in_range = [&](Index count) { return count >= least && count <= most; };
  std::string path;
  for (Index i = 0; i < grid_rows_; ++i) {
    const auto row = counts_.begin() + i * grid_cols_;
    const auto end = row + grid_cols_;
    for (auto first = std::find_if(row, end, is_in_range); first != end;) {
      const auto last = std::find_if_not(first, end, is_in_range);
      path += fmt::format("M{0} {1}h{2}v1h-{2}z", first - row, i, last - first);
      first = std::find_if(last, end, is_in_range);
    }
  }
  return path;
}

Svg PatternPlot::draw(const std::string& title) const {
  constexpr double left = 90;
  constexpr double top = Svg::heading_height + 20;
  const double width = side_of(cols_, rows_);
  const double height = side_of(rows_, cols_);
  Svg svg(
      left + longest_side + 30, top + height + 50, title,
      fmt::format("{} × {}, {} nonzero entries", rows_, cols_, std::reduce(counts_.begin(), counts_.end())));

  // The shades divide the counts from 1 to the largest in equal ratios.
  const std::array shades{"#8fbfe0", "#4f97c9", "#1c68a8", "#08305f"};
  const Index fullest = std::ranges::max(counts_);
  const bool has_key = cell_rows_ * cell_cols_ > 1;
  if (has_key) svg.label(16, top + height + 28, fmt::format("entries in {} × {}:", cell_rows_, cell_cols_));
  double key_x = 200;
  for (Index shade = 0, least = 1; least <= fullest; ++shade) {
    const Index most =
        shade == 3 ? fullest : static_cast<Index>(std::ceil(std::pow(fullest, (shade + 1) / 4.0))) - 1;
    if (most < least) continue;
    svg.add(fmt::format(
        R"svg(<path fill="{}" shape-rendering="crispEdges" transform="translate({} {}) scale({:.6g} {:.6g})" d="{}"/>)svg",
        shades.at(shade), left, top, width / grid_cols_, height / grid_rows_, outline_of(least, most)));
    if (has_key) {
      svg.add(fmt::format(R"(<rect x="{}" y="{}" width="12" height="12" fill="{}"/>)", key_x,
                          top + height + 18, shades.at(shade)));
      svg.label(key_x + 17, top + height + 28,
                least == most ? std::to_string(most) : fmt::format("{}–{}", least, most));
      key_x += 115;
    }
    least = most + 1;
  }
  svg.add(fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="none" stroke="#777"/>)", left - 0.5,
                      top - 0.5, width + 1, height + 1));
  if (rows_ == 0 || cols_ == 0) return svg;
  svg.label(left, top - 7, "1");
  svg.label(left + width, top - 7, std::to_string(cols_), R"(text-anchor="end")");
  svg.label(left - 7, top + 10, "1", R"(text-anchor="end")");
  svg.label(left - 7, top + height, std::to_string(rows_), R"(text-anchor="end")");
  return svg;
}

}  // namespace resolvent::cli
