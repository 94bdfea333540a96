#include "io/petsc_reader.hpp"

#include <fmt/core.h>

#include <utility>

#include "io/petsc_format.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

Index scalar_bytes(ScalarType type) {
  return Index{is_single_precision(type) ? 4 : 8} * (is_complex_type(type) ? 2 : 1);
}

// Steps through the numbers of a file, and remembers where the last one began.
class ByteCursor {
 public:
  ByteCursor(std::string_view file, Index position, Index index_bytes, ScalarType scalar)
      : file_(file), next_(position), last_(position), index_bytes_(index_bytes), scalar_(scalar) {}

  Index next() const { return next_; }
  Index last() const { return last_; }
  bool at_end() const { return next_ == std::ssize(file_); }

  Index integer() { return index_bytes_ == 4 ? number<std::int32_t>() : number<std::int64_t>(); }

  template <Scalar T>
  T scalar() {
    const double real_part = real();
    return finite_scalar<T>(real_part, is_complex_type(scalar_) ? real() : 0.0);
  }

  void skip_integers(Index count, std::string_view what) { skip(count, index_bytes_, what); }
  void skip_scalars(Index count, ScalarType type) { skip(count, scalar_bytes(type), "values"); }

  // Whether the file ends, or another object starts, after that many values.
  bool object_ends_after(Index count, ScalarType type) const {
    if (count > (std::ssize(file_) - next_) / scalar_bytes(type)) return false;
    const std::string_view rest = file_.substr(next_ + count * scalar_bytes(type));
    return rest.empty() || starts_with_petsc_object(rest);
  }

 private:
  double real() { return is_single_precision(scalar_) ? number<float>() : number<double>(); }

  template <class Number>
  Number number() {
    last_ = std::exchange(next_, next_ + sizeof(Number));
    if (next_ > std::ssize(file_)) throw BadData("the file ends within a header");
    return petsc::from_big_endian<Number>(file_.data() + last_);
  }

  void skip(Index count, Index width, std::string_view what) {
    last_ = next_;
    const Index available = (std::ssize(file_) - next_) / width;
    if (count > available) {
      throw BadData(
          fmt::format("the file ends after {} of the {} {} that start here", available, count, what));
    }
    next_ += count * width;
  }

  std::string_view file_;
  Index next_;
  Index last_;
  Index index_bytes_;
  ScalarType scalar_;
};

// The class id comes first and is small, so as a 64-bit number it starts with four zero bytes.
Index index_bytes_of(std::string_view file) {
  return file.starts_with(std::string_view("\0\0\0\0", 4)) ? 8 : 4;
}

bool is_class_id(Index id) {
  return id == petsc::vec_class_id || id == petsc::mat_class_id || id == petsc::index_set_class_id;
}

void skip_index_set(ByteCursor& cursor) {
  const Index size = cursor.integer();
  if (size < 0) throw BadData("the size of an index set is negative");
  cursor.skip_integers(size, "indices");
}

ObjectInfo read_header(ByteCursor& cursor, Index class_id, ScalarType scalar) {
  if (!is_class_id(class_id)) throw BadData("what follows the previous object is not a Mat, a Vec or an IS");
  const bool is_matrix = class_id == petsc::mat_class_id;

  ObjectInfo object{.format = FileFormat::petsc_binary, .scalar = scalar};
  object.rows = cursor.integer();
  object.cols = is_matrix ? cursor.integer() : 1;
  check_extents(object.rows, object.cols);
  const Index entries = is_matrix ? cursor.integer() : petsc::dense_marker;
  object.storage = entries == petsc::dense_marker ? Storage::dense : Storage::sparse;
  object.stored_entries = entries == petsc::dense_marker ? object.rows * object.cols : entries;
  check_entry_count(object);
  return object;
}

ScalarType real_type(ScalarType type) {
  return is_single_precision(type) ? ScalarType::f32 : ScalarType::f64;
}

// Scripts that write PETSc files give each vector its own type, so a complex matrix may have real ones after
// it.
bool is_real_in_complex_file(const ByteCursor& values, const ObjectInfo& object) {
  return object.storage == Storage::dense &&
         !values.object_ends_after(object.stored_entries, object.scalar) &&
         values.object_ends_after(object.stored_entries, real_type(object.scalar));
}

// The objects that a file holds if its values have one given type, or why they cannot have it.
struct Survey {
  PetscObjects objects;
  std::optional<std::string> fault;
  Index fault_byte = 0;
};

Survey survey(std::string_view file, ScalarType scalar) {
  const Index index_bytes = index_bytes_of(file);
  ByteCursor cursor(file, 0, index_bytes, scalar);
  PetscObjects objects;
  try {
    while (!cursor.at_end()) {
      const Index class_id = cursor.integer();
      if (class_id == petsc::index_set_class_id) {
        skip_index_set(cursor);
        ++objects.index_sets;
        continue;
      }
      ObjectInfo object = read_header(cursor, class_id, scalar);
      if (!objects.layouts.empty() && is_real_in_complex_file(cursor, object))
        object.scalar = real_type(scalar);
      objects.layouts.push_back({.object = object, .index_bytes = index_bytes, .body = cursor.next()});
      if (object.storage == Storage::sparse) {
        cursor.skip_integers(object.rows, "row lengths");
        cursor.skip_integers(object.stored_entries, "column indices");
      }
      cursor.skip_scalars(object.stored_entries, object.scalar);
    }
  } catch (const BadData& error) {
    return {.fault = error.what(), .fault_byte = cursor.last()};
  }
  return {.objects = std::move(objects)};
}

std::vector<Index> read_row_offsets(ByteCursor& cursor, const ObjectInfo& object) {
  std::vector<Index> offsets(object.rows + 1);
  for (Index i = 0; i < object.rows; ++i) {
    const Index length = cursor.integer();
    if (length < 0 || length > object.stored_entries - offsets[i]) {
      throw BadData(fmt::format("the row length {} does not fit the {} entries that the header declares",
                                length, object.stored_entries));
    }
    offsets[i + 1] = offsets[i] + length;
  }
  if (offsets.back() != object.stored_entries) {
    throw BadData(fmt::format("the row lengths add up to {}, but the header declares {} entries",
                              offsets.back(), object.stored_entries));
  }
  return offsets;
}

std::vector<LocalIndex> read_columns(ByteCursor& cursor, const ObjectInfo& object) {
  std::vector<LocalIndex> columns(object.stored_entries);
  for (LocalIndex& column : columns) {
    const Index j = cursor.integer();
    if (j < 0 || j >= object.cols) {
      throw BadData(
          fmt::format("column {} is outside the {} columns that the header declares", j, object.cols));
    }
    column = static_cast<LocalIndex>(j);
  }
  return columns;
}

template <Scalar T>
std::vector<T> read_values(ByteCursor& cursor, Index count) {
  std::vector<T> values(count);
  for (T& value : values) value = cursor.scalar<T>();
  return values;
}

}  // namespace

bool starts_with_petsc_object(std::string_view bytes) {
  const Index index_bytes = index_bytes_of(bytes);
  return std::ssize(bytes) >= index_bytes && is_class_id(ByteCursor(bytes, 0, index_bytes, {}).integer());
}

PetscObjects find_petsc_objects(InputStream& input, std::optional<ScalarType> scalar) {
  const std::string_view file = input.peek_all();
  const ScalarType expected = scalar.value_or(ScalarType::f64);
  const Survey first = survey(file, expected);
  PetscObjects best = first.objects;
  // A wider type can fit by chance, if its values swallow the objects after them.
  for (const ScalarType other : {ScalarType::f32, ScalarType::c128}) {
    if (const Survey next = survey(file, other); !scalar && next.objects.count() > best.count())
      best = next.objects;
  }
  if (best.count() > 0) return best;
  input.fail_at_byte(first.fault_byte, fmt::format("{} (with {} values{})", *first.fault, to_string(expected),
                                                   scalar ? "" : "; no other scalar type fits either"));
}

template <Scalar T>
Contents<T> read_petsc_object(InputStream& input, const PetscLayout& layout) {
  const ObjectInfo& object = layout.object;
  ByteCursor cursor(input.peek_all(), layout.body, layout.index_bytes, object.scalar);
  try {
    if (object.storage == Storage::dense) {
      return from_row_major(object.rows, object.cols, read_values<T>(cursor, object.stored_entries));
    }
    return CsrArrays<T>{.row_offsets = read_row_offsets(cursor, object),
                        .columns = read_columns(cursor, object),
                        .values = read_values<T>(cursor, object.stored_entries)};
  } catch (const BadData& error) {
    input.fail_at_byte(cursor.last(), error.what());
  }
}

#define RV_INSTANTIATE(T) template Contents<T> read_petsc_object(InputStream&, const PetscLayout&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
