#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace resolvent::cli {

/// A picture with a white ground and a heading. The origin is at the top left.
class Svg {
 public:
  static constexpr double heading_height = 64;

  Svg(double width, double height, std::string_view title, std::string_view subtitle);

  void add(std::string_view element);
  void line(double x1, double y1, double x2, double y2, std::string_view attributes);
  /// The text may be any bytes.
  void label(double x, double y, std::string_view text, std::string_view attributes = "");

  /// Whole or not at all.
  void save(const std::string& path) const;

 private:
  std::string elements_;
};

/// Throws unless a picture can be saved there, and none of the inputs would be lost.
void check_plot_path(const std::string& path, const std::vector<std::string>& inputs);

}  // namespace resolvent::cli
