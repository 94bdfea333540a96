#pragma once

// The part of variables.cpp that the command line uses.

#include <string>
#include <vector>

#include "resolvent/types.hpp"

namespace resolvent::detail {

/// For a matrix picked as FILE:NAME, the variables that could be its right-hand side, each as FILE:NAME.
/// This reads the file again, so a pipe has none.
std::vector<std::string> right_hand_sides_beside(const std::string& matrix_name, Index rows);

}  // namespace resolvent::detail
