#pragma once

#include <string>
#include <vector>

#include "resolvent/field.hpp"
#include "resolvent/row_layout.hpp"

namespace resolvent::cli {

/// From a vector that holds each unknown's field, counted from 0. Collective.
std::vector<Field> read_fields(const std::string& path, const RowLayout& unknowns);

}  // namespace resolvent::cli
