#pragma once

#include <exception>
#include <memory>
#include <string>

#include "io/streams/output_file.hpp"

struct archive;

namespace resolvent::detail {

/// Writes a zip archive into a file, through libarchive. Members are not compressed. Throws FileError.
class ZipWriter {
 public:
  explicit ZipWriter(OutputFile& file);
  ZipWriter(const ZipWriter&) = delete;
  ZipWriter& operator=(const ZipWriter&) = delete;
  ~ZipWriter();

  /// Exactly so many bytes must be written next.
  void begin_member(const std::string& name, std::size_t bytes);
  void write(std::string_view bytes);
  void finish();

 private:
  void flush();
  void check(long status) const;

  OutputFile& file_;
  std::string pending_;
  std::exception_ptr failure_;
  bool is_abandoned_ = false;
  std::unique_ptr<archive, int (*)(archive*)> handle_;
};

}  // namespace resolvent::detail
