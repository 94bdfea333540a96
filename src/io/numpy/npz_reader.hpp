#pragma once

// An .npz file is a zip archive of .npy files: those of numpy.savez, or the parts of one sparse matrix.

#include "io/array_object.hpp"
#include "io/streams/archive_reader.hpp"

namespace resolvent::detail {

bool is_npz(const std::vector<ArchiveMember>& members);

/// The sparse matrix, or each array. If one is `wanted`, faults in the others do not count. Throws BadData.
std::vector<ArrayObject> read_npz_variables(const std::vector<ArchiveMember>& members,
                                            const std::string& wanted);

}  // namespace resolvent::detail
