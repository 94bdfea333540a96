#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "io/boeing_reader.hpp"
#include "io/contents.hpp"
#include "io/input_stream.hpp"
#include "io/petsc_reader.hpp"
#include "io/text_entries.hpp"

namespace resolvent::detail {

inline constexpr std::string_view no_object_left = "no further matrix or vector follows";

/// Reads the objects of a file of any format, in order, into host arrays. Throws FileError.
class ObjectReader {
 public:
  /// Tells the format from the content, and reads the headers.
  ObjectReader(std::string path, std::optional<ScalarType> petsc_scalar, ReadProgress progress = {});
  ObjectReader(const ObjectReader&) = delete;
  ObjectReader& operator=(const ObjectReader&) = delete;

  /// The object that read() returns next, if any is left.
  std::optional<ObjectInfo> next() const;
  std::vector<ObjectInfo> objects_left() const;
  /// Where those lie, if this is a PETSc file that can be read in parts; else none.
  std::vector<PetscLayout> seekable_objects_left() const;
  Index size_on_disk() const { return input_.size_on_disk(); }

  /// Throws if none is left. If the object is bad, none is left afterwards.
  template <Scalar T>
  Contents<T> read(int threads);

  const std::vector<std::string>& warnings() const { return warnings_; }
  [[noreturn]] void fail(std::string_view cause) const { input_.fail(cause); }

 private:
  void open_petsc(std::optional<ScalarType> scalar);

  InputStream input_;
  std::vector<ObjectInfo> objects_;
  std::variant<TextLayout, std::vector<PetscLayout>, BoeingReader> format_;
  std::size_t objects_read_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace resolvent::detail
