#include "io/numpy/zip_writer.hpp"

#include <archive.h>
#include <archive_entry.h>

#include "io/format_libraries.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

ZipWriter::ZipWriter(OutputFile& file) try
    : file_(file), handle_(RV_LIBARCHIVE(archive_write_new)(), RV_LIBARCHIVE(archive_write_free)) {
  if (!handle_) throw std::bad_alloc();
  // An exception must not pass through C.
  const auto deliver = [](archive* /*handle*/, void* data, const void* bytes,
                          std::size_t count) -> la_ssize_t {
    auto& self = *static_cast<ZipWriter*>(data);
    try {
      if (!self.is_abandoned_) self.file_.write({static_cast<const char*>(bytes), count});
      return static_cast<la_ssize_t>(count);
    } catch (...) {
      self.failure_ = std::current_exception();
      self.is_abandoned_ = true;
      return static_cast<la_ssize_t>(count);
    }
  };
  check(RV_LIBARCHIVE(archive_write_set_format_zip)(handle_.get()));
  check(RV_LIBARCHIVE(archive_write_zip_set_compression_store)(handle_.get()));
  check(RV_LIBARCHIVE(archive_write_set_bytes_per_block)(handle_.get(), 0));
  check(RV_LIBARCHIVE(archive_write_open)(handle_.get(), this, nullptr, deliver, nullptr));
} catch (const BadData& error) {
  file.fail(error.what());
}

// Freeing an archive that was not finished still writes its directory.
ZipWriter::~ZipWriter() {
  is_abandoned_ = true;
  handle_.reset();
}

void ZipWriter::begin_member(const std::string& name, std::size_t bytes) {
  flush();
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(RV_LIBARCHIVE(archive_entry_new)(),
                                                                       RV_LIBARCHIVE(archive_entry_free));
  if (!entry) throw std::bad_alloc();
  RV_LIBARCHIVE(archive_entry_set_pathname)(entry.get(), name.c_str());
  RV_LIBARCHIVE(archive_entry_set_mode)(entry.get(), AE_IFREG | 0644);
  RV_LIBARCHIVE(archive_entry_set_size)(entry.get(), static_cast<la_int64_t>(bytes));
  check(RV_LIBARCHIVE(archive_write_header)(handle_.get(), entry.get()));
}

void ZipWriter::write(std::string_view bytes) {
  constexpr std::size_t batch_bytes = 256 << 10;
  pending_ += bytes;
  if (pending_.size() >= batch_bytes) flush();
}

void ZipWriter::finish() {
  flush();
  check(RV_LIBARCHIVE(archive_write_close)(handle_.get()));
}

void ZipWriter::flush() {
  if (!pending_.empty())
    check(RV_LIBARCHIVE(archive_write_data)(handle_.get(), pending_.data(), pending_.size()));
  pending_.clear();
}

void ZipWriter::check(long status) const {
  if (failure_) std::rethrow_exception(failure_);
  if (status >= 0) return;
  const char* cause = RV_LIBARCHIVE(archive_error_string)(handle_.get());
  file_.fail(cause != nullptr ? cause : "libarchive gives no cause");
}

}  // namespace resolvent::detail
