#pragma once

#include <memory>

#include "io/object_reader.hpp"
#include "resolvent/row_layout.hpp"

namespace resolvent::detail {

/// An ObjectReader for a context's ranks, which gives each its own rows. They read a PETSc file side by side,
/// if each can seek in it and sees the same bytes. Anything else the first rank reads, and deals out.
class SharedReader {
 public:
  /// Opens the file on this rank. The ranks can still share it later.
  SharedReader(std::string path, std::optional<ScalarType> petsc_scalar, ReadProgress progress);
  /// Opens it on the first rank. Collective.
  SharedReader(const Context& context, std::string path, std::optional<ScalarType> petsc_scalar,
               ReadProgress progress);

  std::optional<ObjectInfo> next() const;
  std::vector<ObjectInfo> objects_left() const;
  /// Throws if none is left, or if the reader belongs to other ranks. Collective; but the first rank
  /// may take back a reader that has read nothing, for its local context.
  ObjectInfo expect_next(const Context& context);

  /// This rank's rows of the next object, as deal_rows() gives them. An object of one row may be read as a
  /// column, by a layout of its length. Collective.
  template <Scalar T>
  Contents<T> read(const RowLayout& rows, int threads);

  const std::vector<std::string>& warnings() const { return context_ ? warnings_ : whole_->warnings(); }
  bool has_other_content() const { return context_ ? has_other_content_ : whole_->has_other_content(); }
  [[noreturn]] void fail(std::string_view cause) const { fail_in_file(path_, cause); }

 private:
  void share(const Context& context);
  void share_warnings(const Communicator& ranks);
  /// Whether this rank sees a regular file of that size.
  bool open_for_own_rows(Index size);
  bool see_the_same_bytes(const Communicator& ranks);

  std::string path_;
  ReadProgress progress_;
  std::unique_ptr<ObjectReader> whole_;  // Once the reader is shared, only on the first rank.

  // These are set when it is shared.
  std::optional<Context> context_;
  std::vector<ObjectInfo> objects_;
  std::size_t objects_read_ = 0;
  std::vector<std::string> warnings_;
  bool has_other_content_ = false;
  std::vector<PetscLayout> layouts_;  // Empty unless the ranks read side by side.
  std::optional<InputStream> input_;
};

}  // namespace resolvent::detail
