#pragma once

// Which of a file's named variables are the matrix and the right-hand side.

#include <string>
#include <vector>

#include "io/array_object.hpp"
#include "io/streams/input_stream.hpp"

namespace resolvent::detail {

/// The variable that is `wanted`. If that is empty, the matrix and then its right-hand side, or the only
/// vector. A struct's field is named as "Problem.A". Throws FileError where the first would be a guess.
/// A right-hand side that would be a guess has the reason as its `obstacle`, for whoever goes on to read it.
std::vector<ArrayObject> choose_variables(const InputStream& input, const std::vector<ArrayObject>& variables,
                                          const std::string& wanted, std::vector<std::string>& warnings);

bool is_called_right_hand_side(const ArrayObject& variable);

}  // namespace resolvent::detail
