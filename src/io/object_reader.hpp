#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "io/array_object.hpp"
#include "io/contents.hpp"
#include "io/harwell_boeing/boeing_reader.hpp"
#include "io/input_name.hpp"
#include "io/matrix_market/text_entries.hpp"
#include "io/petsc/petsc_reader.hpp"
#include "io/streams/archive_reader.hpp"
#include "io/streams/input_stream.hpp"

namespace resolvent::detail {

inline constexpr std::string_view no_object_left = "no further matrix or vector follows";

/// Reads the objects of a file of any format, in order, into host arrays. Throws FileError.
class ObjectReader {
 public:
  /// Tells the format from the content, and reads the headers.
  ObjectReader(const std::string& name, std::optional<ScalarType> petsc_scalar, ReadProgress progress = {});
  /// Reads one file of an archive.
  ObjectReader(const std::string& archive_name, const ArchiveMember& member,
               std::optional<ScalarType> petsc_scalar);
  ObjectReader(const ObjectReader&) = delete;
  ObjectReader& operator=(const ObjectReader&) = delete;

  /// The object that read() returns next, if any is left.
  std::optional<ObjectInfo> next() const;
  std::vector<ObjectInfo> objects_left() const;
  /// Where those lie, if this is a PETSc file that can be read in parts; else none.
  std::vector<PetscLayout> seekable_objects_left() const;
  InputStream& input() { return input_; }

  /// Throws if none is left. If the object is bad, none is left afterwards.
  template <Scalar T>
  Contents<T> read(int threads);

  const std::vector<std::string>& warnings() const { return warnings_; }
  bool has_other_content() const { return has_other_content_; }
  void warn(const std::string& text) { warnings_.push_back(input_.path() + ": " + text); }
  [[noreturn]] void fail(std::string_view cause) const { input_.fail(cause); }

 private:
  using Arrays = std::vector<ArrayObject>;
  using MemberReaders = std::vector<std::unique_ptr<ObjectReader>>;

  void open(std::optional<ScalarType> petsc_scalar, bool is_member);
  void open_petsc(std::optional<ScalarType> scalar);
  void open_archive(std::optional<ScalarType> petsc_scalar);
  void open_variables(const Arrays& variables);
  void open_arrays(Arrays arrays);
  void open_table(std::string_view start);
  template <Scalar T>
  Contents<T> read_array(const ArrayObject& array) const;
  template <Scalar T>
  Contents<T> read_member(MemberReaders& members, int threads);

  InputName name_;
  InputStream input_;
  std::vector<ObjectInfo> objects_;
  std::variant<TextLayout, std::vector<PetscLayout>, BoeingReader, Arrays, MemberReaders> format_;
  std::size_t objects_read_ = 0;
  std::vector<std::string> warnings_;
  bool has_other_content_ = true;
};

}  // namespace resolvent::detail
