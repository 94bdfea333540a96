#include "io/streams/input_stream.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "resolvent/error.hpp"

namespace resolvent::detail {

namespace {

constexpr std::size_t bytes_between_reports = 1 << 20;

}  // namespace

void fail_in_file(const std::string& path, std::string_view cause) {
  throw FileError(fmt::format("{}: {}", path, cause));
}

InputStream::InputStream(std::string path, ReadProgress progress)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)),
      file_(nullptr, gzclose),
      progress_(std::move(progress)) {
  if (descriptor_ < 0) fail("cannot open: " + std::generic_category().message(errno));
  file_.reset(gzdopen(descriptor_, "rb"));
  if (!file_) {
    close(descriptor_);
    throw std::bad_alloc();
  }
  gzbuffer(file_.get(), 64 << 10);
  struct stat status {};
  if (fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) size_on_disk_ = status.st_size;
}

InputStream::InputStream(std::string name, std::shared_ptr<char[]> bytes, std::size_t size)
    : path_(std::move(name)),
      file_(nullptr, gzclose),
      size_on_disk_(static_cast<Index>(size)),
      buffer_(std::move(bytes)),
      capacity_(size),
      end_(size),
      exhausted_(true) {}

std::array<Index, 4> InputStream::identity() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("cannot read: " + std::generic_category().message(errno));
  const auto folded = [](const timespec& time) {
    return (time.tv_sec % (Index{1} << 32)) * 1'000'000'000 + time.tv_nsec;
  };
  return {static_cast<Index>(status.st_ino), status.st_size, folded(status.st_mtim), folded(status.st_ctim)};
}

std::string InputStream::path_for_library() {
  if (is_seekable()) return fmt::format("/proc/self/fd/{}", descriptor_);
  const std::string_view bytes = peek_all();
  copy_.reset(fdopen(memfd_create("resolvent", MFD_CLOEXEC), "w"));
  if (!copy_ || std::fwrite(bytes.data(), 1, bytes.size(), copy_.get()) != bytes.size() ||
      std::fflush(copy_.get()) != 0)
    fail("cannot copy it in memory: " + std::generic_category().message(errno));
  return fmt::format("/proc/self/fd/{}", fileno(copy_.get()));
}

std::optional<Index> InputStream::most_bytes() const {
  constexpr Index best_compression = 1032;  // Deflate spends at least 2 bits on 258 bytes.
  if (size_on_disk_ == 0) return std::nullopt;
  return size_on_disk_ * (!file_ || gzdirect(file_.get()) != 0 ? 1 : best_compression);
}

std::string_view InputStream::peek(std::size_t count) {
  if (end_ - begin_ < count && !exhausted_) {
    make_room(count);
    end_ += read(buffer_.get() + end_, count - end_);
    exhausted_ = end_ < count;
  }
  return {buffer_.get() + begin_, std::min(count, end_ - begin_)};
}

std::string_view InputStream::peek_all() {
  for (auto count = static_cast<std::size_t>(size_on_disk_) + 1;; count *= 2) {
    if (const std::string_view bytes = peek(count); bytes.size() < count) return bytes;
  }
}

bool InputStream::is_seekable() const {
  return size_on_disk_ > 0 && !has_skipped_ && file_ && gzdirect(file_.get()) != 0;
}

std::string_view InputStream::bytes_at(Index position, Index count, std::vector<char>& room) {
  std::unique_lock lock(mutex_);
  if (!is_seekable()) return peek_all().substr(position, count);
  lock.unlock();
  room.resize(count);
  Index received = 0;
  while (received < count) {
    const ssize_t more = pread(descriptor_, room.data() + received, count - received, position + received);
    if (more == 0) break;
    if (more < 0 && errno != EINTR) fail("cannot read: " + std::generic_category().message(errno));
    received += std::max<Index>(more, 0);
  }
  lock.lock();
  if (is_time_to_report(received))
    progress_(furthest_ = std::max(furthest_, position + received), size_on_disk_);
  return {room.data(), static_cast<std::size_t>(received)};
}

bool InputStream::is_time_to_report(std::size_t more_bytes) {
  bytes_unreported_ += more_bytes;
  if (!progress_ || bytes_unreported_ < bytes_between_reports) return false;
  bytes_unreported_ = 0;
  return true;
}

// Moves the unread bytes to the front of a buffer that holds at least `count`.
void InputStream::make_room(std::size_t count) {
  const std::string_view unread(buffer_.get() + begin_, end_ - begin_);
  std::shared_ptr<char[]> outgrown;
  if (count > capacity_) {
    outgrown = std::exchange(buffer_, std::make_unique_for_overwrite<char[]>(count));
    capacity_ = count;
  }
  std::char_traits<char>::move(buffer_.get(), unread.data(), unread.size());
  begin_ = 0;
  end_ = unread.size();
}

std::size_t InputStream::read(char* destination, std::size_t count) {
  std::size_t received = 0;
  for (std::size_t more = 1; more > 0 && received < count; received += more) {
    more = gzfread(destination + received, 1, std::min(bytes_between_reports, count - received), file_.get());
    check_stream();
    if (is_time_to_report(more))
      progress_(size_on_disk_ > 0 ? gzoffset(file_.get()) : gztell(file_.get()), size_on_disk_);
  }
  return received;
}

void InputStream::check_stream() const {
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_OK) return;
  if (status == Z_ERRNO) fail("cannot read: " + std::generic_category().message(errno));
  fail_at_byte(gzoffset(file_.get()), status == Z_BUF_ERROR
                                          ? "the gzip stream ends early: the file is cut off"
                                          : "the gzip stream is damaged");
}

std::string InputStream::at_line(Index line, std::string_view text) const {
  return fmt::format("{}: line {}: {}", path_, line, text);
}

void InputStream::fail(std::string_view cause) const { fail_in_file(path_, cause); }

void InputStream::fail_at_line(Index line, std::string_view cause) const {
  throw FileError(at_line(line, cause));
}

void InputStream::fail_at_byte(Index byte, std::string_view cause) const {
  fail(fmt::format("byte {}: {}", byte, cause));
}

}  // namespace resolvent::detail
