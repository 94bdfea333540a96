#include "io/object_reader.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "io/matlab/matlab_reader.hpp"
#include "io/matlab/octave_reader.hpp"
#include "io/matrix_market/matrix_market_header.hpp"
#include "io/numpy/npy_array.hpp"
#include "io/numpy/npz_reader.hpp"
#include "io/petsc/petsc_scalar_check.hpp"
#include "io/streams/archive_choice.hpp"
#include "io/streams/text.hpp"
#include "io/table/table_reader.hpp"
#include "io/validation.hpp"
#include "io/variables.hpp"

namespace resolvent::detail {

namespace {

constexpr std::size_t bytes_to_tell_format = 64 << 10;

void skip_byte_order_mark(InputStream& input) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  if (input.peek(mark.size()) == mark) input.skip(mark.size());
}

// Five little-endian integers give the type, rows, columns, whether it is complex, and the name's length.
bool starts_with_version_4_variable(std::string_view start) {
  const auto is_at_most = [&](std::size_t place, unsigned char last) {
    return static_cast<unsigned char>(start[place]) <= last &&
           start.substr(place + 1, 3).find_first_not_of('\0') == start.npos;
  };
  return start.size() > 20 && is_at_most(0, 52) && is_at_most(12, 1) && is_at_most(16, 64) && start[16] > 1 &&
         start.find('\0', 20) == 19 + static_cast<std::size_t>(start[16]);
}

// What to do about a format that is known, but not read.
std::string_view advice_for_format(std::string_view start) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> known{{
      {"\xFF\xFE", "it is UTF-16; save it as UTF-8"},
      {"\xFE\xFF", "it is UTF-16; save it as UTF-8"},
      {"Octave-1-", "it is Octave's binary format; save it with -v7 or -text"},
      {"\x89HDF", "it is HDF5, and no MAT-file; save it with -v7, or as .npz"},
      {"\xD0\xCF\x11\xE0", "it is a spreadsheet's own format; save the sheet as CSV"},
      {"\x1F\x8B", "it is compressed twice; unpack it once"},
      {"BZh", "it is compressed with bzip2; unpack it"},
      {"\xFD\x37zXZ", "it is compressed with xz; unpack it"},
      {"\x28\xB5\x2F\xFD", "it is compressed with zstd; unpack it"},
  }};
  for (const auto& [magic, advice] : known) {
    if (start.starts_with(magic)) return advice;
  }
  if (starts_with_version_4_variable(start)) return "it is a MAT-file of version 4; save it with -v7";
  return "it has no %%MatrixMarket banner, no Harwell-Boeing, PETSc, NumPy, MATLAB or Octave header, and no "
         "row of numbers";
}

// A symmetric array lists its lower triangle by columns; a skew-symmetric one leaves out the diagonal.
template <Scalar T>
DenseArray<T> from_triangle(Index n, Symmetry symmetry, const std::vector<T>& triangle) {
  std::vector<T> full(n * n);
  auto entry = triangle.begin();
  for (Index j = 0; j < n; ++j) {
    for (Index i = symmetry == Symmetry::skew_symmetric ? j + 1 : j; i < n; ++i, ++entry) {
      full[j + i * n] = mirrored(*entry, symmetry);
      full[i + j * n] = *entry;
    }
  }
  return {std::move(full)};
}

template <Scalar T>
Contents<T> arrange(const ObjectInfo& object, TripletArrays<T> entries) {
  if (object.storage == Storage::sparse) return entries;
  if (object.symmetry != Symmetry::general)
    return from_triangle(object.rows, object.symmetry, entries.values);
  return DenseArray<T>{std::move(entries.values)};
}

}  // namespace

ObjectReader::ObjectReader(const std::string& name, std::optional<ScalarType> petsc_scalar,
                           ReadProgress progress)
    : name_(name), input_(name_.path, std::move(progress)) {
  open(petsc_scalar, false);
}

ObjectReader::ObjectReader(const std::string& archive_name, const ArchiveMember& member,
                           std::optional<ScalarType> petsc_scalar)
    : name_(""), input_(archive_name + ":" + printable(member.name), member.bytes, member.size) {
  open(petsc_scalar, true);
}

void ObjectReader::open(std::optional<ScalarType> petsc_scalar, bool is_member) try {
  skip_byte_order_mark(input_);
  const std::string_view start = input_.peek(bytes_to_tell_format);
  if (starts_with_petsc_object(start)) {
    open_petsc(petsc_scalar);
  } else if (start.starts_with(npy_magic)) {
    const ArrayObject array = parse_npy(input_.peek_all()).as_object();
    if (!array.obstacle.empty())
      fail(fmt::format("this is {}, and not a matrix or vector of numbers", array.obstacle));
    open_arrays({array});
    has_other_content_ = false;
  } else if (starts_with_archive(start)) {
    if (is_member) fail("an archive within an archive is not read; unpack the outer one");
    return open_archive(petsc_scalar);
  } else if (starts_with_matlab_header(start)) {
    return open_variables(read_matlab_variables(input_));
  } else if (starts_with_banner(start)) {
    objects_ = {format_.emplace<TextLayout>(read_matrix_market_header(input_)).object};
    has_other_content_ = std::get<TextLayout>(format_).has_comments;
  } else if (starts_with_octave_header(start)) {
    return open_variables(read_octave_variables(input_));
  } else if (starts_with_boeing_header(start)) {
    objects_ = format_.emplace<BoeingReader>(input_).objects();
  } else {
    open_table(start);
  }
  if (!name_.part.empty())
    fail(fmt::format("this format has no names, so {} cannot be picked from it", name_.part));
} catch (const BadData& error) {
  fail(error.what());
}

void ObjectReader::open_archive(std::optional<ScalarType> petsc_scalar) {
  const std::vector<ArchiveMember> members = read_archive(input_);
  if (is_npz(members)) return open_variables(read_npz_variables(members, name_.part));
  MemberReaders& readers = format_.emplace<MemberReaders>();
  for (const ArchiveMember& member : choose_members(input_, members, name_.part, warnings_)) {
    ObjectReader& reader =
        *readers.emplace_back(std::make_unique<ObjectReader>(input_.path(), member, petsc_scalar));
    objects_.insert(objects_.end(), reader.objects_.begin(), reader.objects_.end());
  }
}

void ObjectReader::open_variables(const Arrays& variables) {
  // SciPy's sparse matrix has no name, and numpy.savez calls a lone array arr_0.
  has_other_content_ = variables.size() != 1 || !(variables[0].name.empty() || variables[0].name == "arr_0");
  open_arrays(choose_variables(input_, variables, name_.part, warnings_));
}

void ObjectReader::open_arrays(Arrays arrays) {
  for (const ArrayObject& array : arrays) objects_.push_back(array.info);
  format_ = std::move(arrays);
}

void ObjectReader::open_table(std::string_view start) {
  if (start.find_first_not_of(" \t\r\n") == start.npos && start.size() < bytes_to_tell_format)
    fail("the file is empty");
  if (start.find("%%MatrixMarket") != start.npos && start.find('\0') == start.npos)
    input_.fail_at_line(1, "only comments, which start with %, may come before the %%MatrixMarket banner");
  const std::string refusal =
      fmt::format("the format is not recognised: the file starts with {}; {}",
                  excerpt(start.substr(0, start.find_first_of("\r\n"))), advice_for_format(start));
  std::optional<NumberTable> table =
      start.find('\0') == start.npos ? read_table(input_, warnings_) : std::nullopt;
  if (!table) input_.fail_at_line(1, refusal);
  has_other_content_ = table->has_text;
  open_arrays({std::move(table->object)});
}

void ObjectReader::open_petsc(std::optional<ScalarType> scalar) {
  const PetscObjects found = find_petsc_objects(input_, scalar);
  if (found.layouts.empty()) fail("the file holds only index sets, and no Mat or Vec");
  format_.emplace<std::vector<PetscLayout>>(found.layouts);
  for (const PetscLayout& layout : found.layouts) objects_.push_back(layout.object);
  if (!scalar && found.count() == 1 && objects_.front().scalar == ScalarType::f32)
    warnings_.push_back(input_.path() + ": the values are read as f32, since f64 would need a longer file");
  if (!scalar && objects_.front().scalar == ScalarType::f64)
    check_for_single_complex(input_, found.layouts, warnings_);
  has_other_content_ = found.index_sets > 0;
  if (found.index_sets > 0) {
    warnings_.push_back(fmt::format("{}: {} index set{} passed over", input_.path(), found.index_sets,
                                    found.index_sets == 1 ? " is" : "s are"));
  }
}

std::optional<ObjectInfo> ObjectReader::next() const {
  if (objects_read_ == objects_.size()) return std::nullopt;
  return objects_[objects_read_];
}

std::vector<ObjectInfo> ObjectReader::objects_left() const {
  return {objects_.begin() + static_cast<Index>(objects_read_), objects_.end()};
}

std::vector<PetscLayout> ObjectReader::seekable_objects_left() const {
  const auto* layouts = std::get_if<std::vector<PetscLayout>>(&format_);
  if (layouts == nullptr || !input_.is_seekable()) return {};
  return {layouts->begin() + static_cast<Index>(objects_read_), layouts->end()};
}

template <Scalar T>
Contents<T> ObjectReader::read_array(const ArrayObject& array) const try {
  if (!array.obstacle.empty()) fail(array.obstacle);
  return contents_of<T>(array);
} catch (const BadData& error) {
  fail(array.name.empty() ? error.what() : fmt::format("{}: {}", printable(array.name), error.what()));
}

// A member's bytes are freed once its last object is read.
template <Scalar T>
Contents<T> ObjectReader::read_member(MemberReaders& members, int threads) {
  ObjectReader& member = *members.front();
  Contents<T> contents = member.read<T>(threads);
  for (std::string& warning : std::exchange(member.warnings_, {})) warnings_.push_back(std::move(warning));
  if (!member.next()) members.erase(members.begin());
  return contents;
}

template <Scalar T>
Contents<T> ObjectReader::read(int threads) {
  if (!next()) fail(no_object_left);
  const ObjectInfo object = objects_[objects_read_];
  check_scalar_type<T>(input_.path(), object);
  const std::size_t place = std::exchange(objects_read_, objects_.size());
  Contents<T> contents;
  if (auto* text = std::get_if<TextLayout>(&format_)) {
    contents = arrange(object, read_text_entries<T>(input_, *text, threads, warnings_));
    has_other_content_ = text->has_comments;
  } else if (auto* arrays = std::get_if<Arrays>(&format_)) {
    const ArrayObject array = std::exchange((*arrays)[place], {});
    contents = read_array<T>(array);
    if (place > 0 && !is_called_right_hand_side(array))
      warn(fmt::format("no variable is called b, so {} is taken as the right-hand side",
                       printable(array.name)));
  } else if (auto* members = std::get_if<MemberReaders>(&format_)) {
    contents = read_member<T>(*members, threads);
  } else if (auto* boeing = std::get_if<BoeingReader>(&format_)) {
    contents = boeing->read<T>(place, warnings_);
  } else {
    contents = read_petsc_object<T>(input_, std::get<std::vector<PetscLayout>>(format_)[place], threads);
  }
  objects_read_ = place + 1;
  return contents;
}

#define RV_INSTANTIATE(T) template Contents<T> ObjectReader::read(int);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
