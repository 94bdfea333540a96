#pragma once

#include "linear_system.hpp"

namespace resolvent::cli {

/// Steel and mineral wool in turn, with steel outermost. Each layer needs a cell.
inline constexpr int furnace_wall_layers = 5;

/// Steady heat conduction through a cube cut from a layered wall, by finite volumes in SI units, with the
/// exact solution. Each rank assembles its own rows.
LinearSystem<double> furnace_wall(const Context& context, Index cells_per_edge);

}  // namespace resolvent::cli
