#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;

namespace resolvent::detail {

[[noreturn]] void fail_to_write(const std::string& path, std::string_view cause);

/// A file that is written whole or not at all: the bytes go to a temporary file beside it, which takes its
/// place on commit(), and is removed otherwise. Where the file system allows, the temporary file has no name
/// until then, so that even a killed process leaves none. Throws FileError.
class OutputFile {
 public:
  OutputFile(std::string path, bool compress);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes) {
    pending_ += bytes;
    if (pending_.size() >= batch_bytes) flush();
  }

  void commit();

  [[noreturn]] void fail(std::string_view cause) const { fail_to_write(path_, cause); }

 private:
  static constexpr std::size_t batch_bytes = 256 << 10;

  void flush();
  std::string followed_links() const;
  /// Unless the file has a name, tries one hidden name after another until `create(name)` succeeds.
  void name_temporary(const std::function<bool(const char*)>& create);
  void require(bool system_call_succeeded) const;

  std::string path_;
  std::string target_;  // The path with its symbolic links followed, so that they survive the rename.
  std::string temporary_;
  int descriptor_ = -1;  // Owned by stream_.
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;
  std::string pending_;
};

}  // namespace resolvent::detail
