#pragma once

#include <string>

#include "core/ranks/communicator.hpp"
#include "io/contents.hpp"

namespace resolvent::detail {

/// Throws what write_object would for this path: an unknown ending, a missing folder, no permission.
void check_output_path(const std::string& path);

/// Writes a SparseOutput or DenseOutput, in the format that the path's ending names. Collective.
template <class Output>
void write_object(const std::string& path, const Output& object,
                  const Communicator& ranks = Communicator::alone());

}  // namespace resolvent::detail
