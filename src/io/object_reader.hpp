#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "io/contents.hpp"
#include "io/input_stream.hpp"
#include "io/petsc_reader.hpp"
#include "io/text_entries.hpp"

namespace resolvent::detail {

/// Reads the objects of a file of any format, in order, into host arrays. Throws FileError.
class ObjectReader {
 public:
  /// Tells the format from the content, and reads the headers.
  ObjectReader(std::string path, std::optional<ScalarType> petsc_scalar);

  /// The object that read() returns next, if any is left.
  std::optional<ObjectInfo> next() const;
  /// Throws if none is left.
  ObjectInfo expect_next() const;

  template <Scalar T>
  Contents<T> read(int threads);

  const std::vector<std::string>& warnings() const { return warnings_; }
  [[noreturn]] void fail(std::string_view cause) const { input_.fail(cause); }

 private:
  InputStream input_;
  std::vector<std::variant<TextLayout, PetscLayout>> layouts_;
  std::size_t objects_read_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace resolvent::detail
