#include "io/streams/archive_reader.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <exception>
#include <filesystem>

#include "io/format_libraries.hpp"
#include "io/streams/text.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

bool starts_with_zip(std::string_view bytes) { return bytes.starts_with("PK\3\4"); }

// Feeds libarchive from an InputStream. A tar file is read in order; a zip file has its directory at the end.
class OpenArchive {
 public:
  explicit OpenArchive(InputStream& input)
      : input_(input),
        is_zip_(starts_with_zip(input.peek(4))),
        size_(is_zip_ ? input.bytes_left() : 0),
        handle_(RV_LIBARCHIVE(archive_read_new)(), RV_LIBARCHIVE(archive_read_free)) {
    if (!handle_) throw std::bad_alloc();
    if (is_zip_) {
      check(RV_LIBARCHIVE(archive_read_support_format_zip_seekable)(handle_.get()));
      check(RV_LIBARCHIVE(archive_read_set_seek_callback)(handle_.get(), seek));
    } else {
      check(RV_LIBARCHIVE(archive_read_support_format_tar)(handle_.get()));
    }
    check(RV_LIBARCHIVE(archive_read_open)(handle_.get(), this, nullptr, supply, nullptr));
  }

  // Null at the end. A name that this locale cannot spell gives only a warning.
  archive_entry* next_entry() {
    archive_entry* entry = nullptr;
    const int status = RV_LIBARCHIVE(archive_read_next_header)(handle_.get(), &entry);
    if (status != ARCHIVE_WARN) check(status);
    return status == ARCHIVE_EOF ? nullptr : entry;
  }

  // Asking for a byte more takes libarchive to the member's end, where it compares the checksum.
  void read(ArchiveMember& member) {
    member.bytes = std::make_unique_for_overwrite<char[]>(member.size + 1);
    std::size_t received = 0;
    for (la_ssize_t more = 1; more > 0 && received <= member.size; received += more) {
      more = RV_LIBARCHIVE(archive_read_data)(handle_.get(), member.bytes.get() + received,
                                              member.size + 1 - received);
      check(more);
    }
    if (received != member.size)
      throw BadData(printable(member.name) + " does not have the size that the archive declares");
  }

  // A tar file ends with a block of zeros, which libarchive does not insist on. A gzip stream's checksum
  // follows.
  void finish() {
    const auto consumed = RV_LIBARCHIVE(archive_filter_bytes)(handle_.get(), 0);
    if (!is_zip_ && consumed == RV_LIBARCHIVE(archive_read_header_position)(handle_.get()))
      throw BadData("the archive has no end mark: it is cut off");
    while (!is_zip_ && !next_block().empty()) continue;
  }

 private:
  static constexpr Index block_bytes = 256 << 10;

  std::string_view next_block() {
    const std::string_view block =
        is_zip_ ? input_.bytes_at(std::min(position_, size_), block_bytes, room_) : input_.peek(block_bytes);
    position_ += std::ssize(block);
    if (is_zip_) return block;
    input_.skip(block.size());
    check_expansion(input_, position_);
    return block;
  }

  // An exception must not pass through C.
  static la_ssize_t supply(archive* /*handle*/, void* data, const void** bytes) {
    auto& self = *static_cast<OpenArchive*>(data);
    try {
      const std::string_view block = self.next_block();
      *bytes = block.data();
      return std::ssize(block);
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  static la_int64_t seek(archive* /*handle*/, void* data, la_int64_t offset, int whence) {
    auto& self = *static_cast<OpenArchive*>(data);
    const Index origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self.position_ : self.size_;
    if (offset < -origin || offset > self.size_ - origin) return ARCHIVE_FATAL;
    return self.position_ = origin + offset;
  }

  void check(la_ssize_t status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status >= 0) return;
    const char* cause = RV_LIBARCHIVE(archive_error_string)(handle_.get());
    throw BadData(fmt::format("the archive is cut off, damaged or encrypted ({})",
                              printable(cause != nullptr ? cause : "no cause is given")));
  }

  InputStream& input_;
  bool is_zip_;
  Index size_;
  Index position_ = 0;
  std::vector<char> room_;
  std::exception_ptr failure_;
  std::unique_ptr<archive, int (*)(archive*)> handle_;
};

}  // namespace

bool starts_with_archive(std::string_view bytes) {
  constexpr std::size_t tar_magic_place = 257;
  const std::string_view magic = bytes.substr(std::min(tar_magic_place, bytes.size()), 8);
  return starts_with_zip(bytes) || magic.starts_with(std::string_view("ustar\0", 6)) ||
         magic == std::string_view("ustar  \0", 8);
}

std::vector<ArchiveMember> read_archive(InputStream& input) {
  OpenArchive source(input);
  std::vector<ArchiveMember> members;
  Index expanded = 0;
  while (archive_entry* entry = source.next_entry()) {
    const Index size = std::max<Index>(RV_LIBARCHIVE(archive_entry_size)(entry), 0);
    check_expansion(input, size);  // So the sum cannot overflow.
    check_expansion(input, expanded += size);
    const char* name = RV_LIBARCHIVE(archive_entry_pathname)(entry);
    ArchiveMember member{.name = name != nullptr ? name : "unnamed", .size = static_cast<std::size_t>(size)};
    // macOS adds a hidden ._NAME beside each file.
    const bool is_hidden = std::filesystem::path(member.name).filename().native().starts_with('.');
    if (RV_LIBARCHIVE(archive_entry_filetype)(entry) != AE_IFREG || is_hidden) continue;
    source.read(members.emplace_back(std::move(member)));
  }
  source.finish();
  if (members.empty()) throw BadData("the archive holds no files");
  return members;
}

}  // namespace resolvent::detail
