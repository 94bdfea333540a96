#include "io/streams/output_file.hpp"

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

namespace {

std::string path_of_descriptor(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

}  // namespace

OutputFile::OutputFile(std::string path, bool compress)
    : path_(std::move(path)), target_(followed_links()), stream_(nullptr, gzclose) {
  if (struct stat existing{}; stat(target_.c_str(), &existing) == 0) {
    if (!S_ISREG(existing.st_mode)) fail("it is not a regular file");
    require(access(target_.c_str(), W_OK) == 0);
  }
  descriptor_ =
      open(std::filesystem::path(target_).parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  // NFS has no unnamed files, and without /proc one could not be given a name.
  if (descriptor_ < 0 || access(path_of_descriptor(descriptor_).c_str(), F_OK) != 0) {
    if (descriptor_ >= 0) close(descriptor_);
    name_temporary([&](const char* name) {
      return (descriptor_ = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) >= 0;
    });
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

// The last link may point to a file that does not exist yet.
std::string OutputFile::followed_links() const {
  namespace fs = std::filesystem;
  constexpr int most_links = 40;  // As in Linux.
  std::error_code error;
  fs::path target = fs::absolute(path_, error);
  if (error) fail(error.message());
  for (int links = 0; fs::is_symlink(target, error); ++links) {
    if (links == most_links) fail(std::generic_category().message(ELOOP));
    target = target.parent_path() / fs::read_symlink(target, error);
    if (error) fail(error.message());
  }
  if (error && error != std::errc::no_such_file_or_directory) fail(error.message());
  return target;
}

void OutputFile::name_temporary(const std::function<bool(const char*)>& create) {
  for (int attempt = 0; temporary_.empty(); ++attempt) {
    const std::string name = std::filesystem::path(target_).replace_filename(
        fmt::format(".resolvent-{}-{}.tmp", getpid(), attempt));
    if (create(name.c_str())) temporary_ = name;
    require(!temporary_.empty() || errno == EEXIST);
  }
}

void OutputFile::commit() {
  flush();
  require(gzflush(stream_.get(), Z_FINISH) == Z_OK);
  if (struct stat existing{}; stat(target_.c_str(), &existing) == 0) {
    require(fchmod(descriptor_, existing.st_mode & ACCESSPERMS) == 0);
  }
  require(fsync(descriptor_) == 0);  // Else a power cut could leave the new name on an empty file.
  name_temporary([&, unnamed = path_of_descriptor(descriptor_)](const char* name) {
    return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
  });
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
