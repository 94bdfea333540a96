#pragma once

// Which of an archive's files are the matrix and the right-hand side.

#include "io/streams/archive_reader.hpp"

namespace resolvent::detail {

/// The member that is `wanted`, with or without its folder. If that is empty: NAME/NAME.*, as in the
/// SuiteSparse Matrix Collection, or the only file that is no right-hand side; and then NAME_b.*, if it is
/// there. Throws FileError where the choice would be a guess.
std::vector<ArchiveMember> choose_members(const InputStream& input, const std::vector<ArchiveMember>& members,
                                          const std::string& wanted, std::vector<std::string>& warnings);

}  // namespace resolvent::detail
