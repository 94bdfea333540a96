#include "output/history_plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace resolvent::cli {

namespace {

// Okabe and Ito's colours, which the colour-blind can tell apart.
constexpr std::array curve_colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};

// The least of 1, 2, 5, 10, 20, ... that divides the span into at most 10 parts.
Index tick_step(Index span) {
  for (Index power = 1;; power *= 10) {
    for (const Index step : {power, 2 * power, 5 * power}) {
      if (10 * step >= span) return step;
    }
  }
}

struct Axes {
  static constexpr double left = 76, right = 730, top = Svg::heading_height, bottom = 400;
  Index iterations = 1;
  Index lowest = -1;  // Powers of ten.
  Index highest = 0;

  void include(Index iteration, double residual) {
    iterations = std::max(iterations, iteration);
    if (residual <= 0 || !std::isfinite(residual)) return;
    lowest = std::min(lowest, static_cast<Index>(std::floor(std::log10(residual) - 0.05)));
    highest = std::max(highest, static_cast<Index>(std::ceil(std::log10(residual) - 1e-6)));
  }

  double x(Index iteration) const { return left + (right - left) * iteration / iterations; }
  double y_of_power(double power) const {
    return top + (bottom - top) * (highest - power) / (highest - lowest);
  }
  /// Zero lies on the lower edge, and what is not finite on the upper.
  double y(double residual) const {
    return std::isfinite(residual) ? std::clamp(y_of_power(std::log10(residual)), top, bottom) : top;
  }

  void draw(Svg& svg) const {
    const Index decades = tick_step(highest - lowest);
    for (Index power = highest / decades * decades; power >= lowest; power -= decades) {
      svg.line(left, y_of_power(power), right, y_of_power(power), R"(stroke="#e4e4e4")");
      svg.label(left - 8, y_of_power(power) + 4, power == 0 ? "1" : fmt::format("1e{}", power),
                R"(text-anchor="end")");
    }
    for (Index iteration = 0; iteration <= iterations; iteration += tick_step(iterations)) {
      svg.line(x(iteration), bottom, x(iteration), bottom + 5, R"(stroke="#777")");
      svg.label(x(iteration), bottom + 19, std::to_string(iteration), R"(text-anchor="middle")");
    }
    svg.line(left, bottom, right, bottom, R"(stroke="#777")");
    svg.label((left + right) / 2, bottom + 38, "iteration", R"(text-anchor="middle")");
    svg.label(-(top + bottom) / 2, 22, "relative residual",
              R"svg(text-anchor="middle" transform="rotate(-90)")svg");
  }
};

// Of the points on one column of pixels, only the highest and the lowest can be seen.
std::string points_of(const std::vector<Iterate>& curve, const Axes& axes) {
  std::string points;
  for (auto first = curve.begin(); first != curve.end();) {
    const auto pixel = [&](const Iterate& at) { return std::floor(axes.x(at.iteration)); };
    const auto last =
        std::find_if(first, curve.end(), [&](const Iterate& at) { return pixel(at) != pixel(*first); });
    const auto [high, low] = std::minmax_element(first, last, [&](const Iterate& a, const Iterate& b) {
      return axes.y(a.relative_residual) < axes.y(b.relative_residual);
    });
    for (const auto at : {std::min(high, low), std::max(high, low)}) {
      points += fmt::format("{:.1f},{:.1f} ", axes.x(at->iteration), axes.y(at->relative_residual));
      if (high == low) break;
    }
    first = last;
  }
  return points;
}

std::string dot_at(double x, double y, std::string_view colour) {
  return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="{}"/>)", x, y, colour);
}

void draw_key(Svg& svg, std::size_t columns, double tolerance) {
  constexpr double y = Axes::bottom + 62;
  const char* colour = columns == 1 ? curve_colours[0] : "#333";
  svg.line(76, y - 4, 100, y - 4, fmt::format(R"(stroke="{}" stroke-width="1.5")", colour));
  svg.label(106, y, "the method's estimate");
  svg.add(dot_at(270, y - 4, colour));
  svg.label(280, y, "recomputed at the end");
  if (tolerance > 0) {
    svg.line(444, y - 4, 468, y - 4, R"(stroke="#555" stroke-dasharray="5 4")");
    svg.label(474, y, fmt::format("tolerance {:g}", tolerance));
  }
  for (std::size_t j = 0; columns > 1 && j < std::min(columns, curve_colours.size()); ++j) {
    const bool recurs = j + curve_colours.size() < columns;
    svg.label(76 + 110.0 * j, y + 20,
              fmt::format("column {}{}", j + 1, recurs ? fmt::format(", {}, …", j + 7) : ""),
              fmt::format(R"(fill="{}")", curve_colours[j]));
  }
}

}  // namespace

Svg plot_history(const std::string& title, const std::vector<Iterate>& history,
                 const std::vector<Report>& reports, const Report& worst, double tolerance) {
  Axes axes;
  axes.include(0, tolerance);
  std::vector<std::vector<Iterate>> curves(reports.size());
  for (const Iterate& iterate : history) {
    axes.include(iterate.iteration, iterate.relative_residual);
    curves.at(iterate.column).push_back(iterate);
  }
  for (const Report& report : reports) axes.include(report.iterations, report.relative_residual);

  Svg svg(760, reports.size() == 1 ? 480 : 500, title,
          fmt::format("{} with {}: {} after {} iteration{}, true relative residual {:.2e}",
                      to_string(worst.method), to_string(worst.preconditioner), to_string(worst.reason),
                      worst.iterations, worst.iterations == 1 ? "" : "s", worst.relative_residual));
  axes.draw(svg);
  if (tolerance > 0)
    svg.line(Axes::left, axes.y(tolerance), Axes::right, axes.y(tolerance),
             R"(stroke="#555" stroke-dasharray="5 4")");
  for (std::size_t j = 0; j < reports.size(); ++j) {
    const char* colour = curve_colours[j % curve_colours.size()];
    svg.add(fmt::format(
        R"(<polyline fill="none" stroke="{}" stroke-width="1.5" stroke-linejoin="round" points="{}"/>)",
        colour, points_of(curves[j], axes)));
    svg.add(dot_at(axes.x(reports[j].iterations), axes.y(reports[j].relative_residual), colour));
  }
  draw_key(svg, reports.size(), tolerance);
  return svg;
}

}  // namespace resolvent::cli
