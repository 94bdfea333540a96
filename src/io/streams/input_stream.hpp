#pragma once

#include <array>
#include <cstdio>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "resolvent/file_info.hpp"

struct gzFile_s;

namespace resolvent::detail {

/// Throws FileError: "path: cause".
[[noreturn]] void fail_in_file(const std::string& path, std::string_view cause);

/// The bytes of a file or pipe, read once from front to back, and decompressed if they are gzip.
/// Throws FileError where they cannot be read.
class InputStream {
 public:
  explicit InputStream(std::string path, ReadProgress progress = {});
  /// Bytes that are in memory already. They are not decompressed.
  InputStream(std::string name, std::shared_ptr<char[]> bytes, std::size_t size);

  /// The next `count` bytes, or all that are left if those are fewer. Valid until the next peek.
  std::string_view peek(std::size_t count);
  std::string_view peek_all();
  /// Passes over bytes that were peeked at.
  void skip(std::size_t count) {
    begin_ += count;
    has_skipped_ = true;
  }

  /// Whether the next two leave the rest of the file on the disk. Otherwise they hold all of it in memory.
  bool is_seekable() const;
  /// These count from the first byte that was not skipped.
  Index bytes_left() { return is_seekable() ? size_on_disk_ : std::ssize(peek_all()); }
  /// Fewer than `count` where the file ends. They may lie in `room`. Several threads may call it at once.
  std::string_view bytes_at(Index position, Index count, std::vector<char>& room);

  /// 0 for a pipe.
  Index size_on_disk() const { return size_on_disk_; }
  /// The most that it can hold once decompressed. Empty for a pipe.
  std::optional<Index> most_bytes() const;

  /// The same on two machines only if both have one file open: its inode, size and times.
  std::array<Index, 4> identity() const;
  /// A path at which a library can open the plain bytes. Unless the file is seekable, they are copied in
  /// memory.
  std::string path_for_library();

  const std::string& path() const { return path_; }
  /// A message about this file: "name: line 12: text".
  std::string at_line(Index line, std::string_view text) const;
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_at_line(Index line, std::string_view cause) const;
  [[noreturn]] void fail_at_byte(Index byte, std::string_view cause) const;

 private:
  void make_room(std::size_t count);
  std::size_t read(char* destination, std::size_t count);
  void check_stream() const;
  bool is_time_to_report(std::size_t more_bytes);

  std::string path_;
  int descriptor_ = -1;  // Owned by file_.
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  Index size_on_disk_ = 0;
  ReadProgress progress_;
  std::size_t bytes_unreported_ = 0;
  Index furthest_ = 0;  // That was reported, so that progress never goes back.
  std::mutex mutex_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> copy_{nullptr, std::fclose};
  std::shared_ptr<char[]> buffer_;  // Holds the bytes peeked at but not yet skipped, from begin_ to end_.
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool exhausted_ = false;
  bool has_skipped_ = false;
};

}  // namespace resolvent::detail
