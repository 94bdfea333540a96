#pragma once

// Zip and tar archives, through libarchive. They are unpacked into memory, and never to the disk.

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/streams/input_stream.hpp"

namespace resolvent::detail {

struct ArchiveMember {
  std::string name;
  std::shared_ptr<char[]> bytes;
  std::size_t size = 0;

  std::string_view view() const { return {bytes.get(), size}; }
};

bool starts_with_archive(std::string_view bytes);

/// The regular files that are not hidden. Throws BadData.
std::vector<ArchiveMember> read_archive(InputStream& input);

}  // namespace resolvent::detail
