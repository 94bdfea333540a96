#pragma once

#include <optional>

#include "core/ranks/communicator.hpp"
#include "io/numpy/zip_writer.hpp"
#include "io/streams/output_file.hpp"

namespace resolvent::detail {

enum class Packing { none, gzip, zip };

/// An OutputFile that several ranks write. The first rank has the file, and the others pass it their bytes a
/// batch at a time, so none holds more than its own rows. All but write() and fail() are collective.
class SharedOutput {
 public:
  SharedOutput(const Communicator& ranks, std::string path, Packing packing);

  const Communicator& ranks() const { return ranks_; }
  bool is_zip() const { return packing_ == Packing::zip; }

  /// Only the first rank runs `work`.
  void once(const std::function<void()>& work) const;
  /// What each rank's `work` writes follows that of the ranks before.
  void in_turn(const std::function<void()>& work);

  /// Call it from such work.
  void write(std::string_view bytes) {
    if (file_) return zip_ ? zip_->write(bytes) : file_->write(bytes);
    batch_ += bytes;
    if (batch_.size() >= batch_bytes) send_batch();
  }

  /// Starts a zip archive's next member, of so many bytes. Call it from once().
  void begin_member(const std::string& name, std::size_t bytes) { zip_->begin_member(name, bytes); }

  void commit();

  [[noreturn]] void fail(std::string_view cause) const { fail_to_write(path_, cause); }

 private:
  static constexpr std::size_t batch_bytes = 1 << 20;

  void send_batch();
  /// False for the empty one that ends a rank's turn.
  bool receive_batch(int rank);

  const Communicator& ranks_;
  std::string path_;
  Packing packing_;
  std::optional<OutputFile> file_;
  std::optional<ZipWriter> zip_;
  std::string batch_;
};

}  // namespace resolvent::detail
