#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <new>

#include "resolvent/error.hpp"

namespace resolvent::detail {

OutputFile::OutputFile(std::string path, bool compress) : path_(std::move(path)), stream_(nullptr, gzclose) {
  std::error_code error;
  const std::filesystem::path target = std::filesystem::weakly_canonical(path_, error);
  if (error) fail(error.message());
  target_ = target;

  if (struct stat existing{}; stat(target_.c_str(), &existing) == 0) {
    if (!S_ISREG(existing.st_mode)) fail("it is not a regular file");
    require(access(target_.c_str(), W_OK) == 0);
  }
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    temporary_ = target.parent_path() / fmt::format(".resolvent-{}-{}.tmp", getpid(), attempt);
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    require(descriptor_ >= 0 || errno == EEXIST);
  }
  // Level 1 is several times faster than zlib's default, and on digits it loses little. T writes plain bytes.
  stream_.reset(gzdopen(descriptor_, compress ? "wb1" : "wbT"));
  if (!stream_) {
    close(descriptor_);
    unlink(temporary_.c_str());
    throw std::bad_alloc();
  }
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::commit() {
  flush();
  require(gzflush(stream_.get(), Z_FINISH) == Z_OK);
  if (struct stat existing{}; stat(target_.c_str(), &existing) == 0) {
    require(fchmod(descriptor_, existing.st_mode & ACCESSPERMS) == 0);
  }
  require(fsync(descriptor_) == 0);  // Else a power cut could leave the new name on an empty file.
  require(gzclose(stream_.release()) == Z_OK);
  require(std::rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_.clear();
}

void OutputFile::flush() {
  require(gzfwrite(pending_.data(), 1, pending_.size(), stream_.get()) == pending_.size());
  pending_.clear();
}

void OutputFile::require(bool system_call_succeeded) const {
  if (!system_call_succeeded) fail(std::generic_category().message(errno));
}

void fail_to_write(const std::string& path, std::string_view cause) {
  throw FileError(fmt::format("{}: cannot write: {}", path, cause));
}

}  // namespace resolvent::detail
