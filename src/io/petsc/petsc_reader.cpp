#include "io/petsc/petsc_reader.hpp"

#include <fmt/core.h>

#include <limits>
#include <utility>

#include "backend/cpu/host_memory.hpp"
#include "io/petsc/petsc_format.hpp"
#include "io/ranks/same_error.hpp"
#include "io/streams/pipeline.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

Index scalar_bytes(ScalarType type) {
  return Index{is_single_precision(type) ? 4 : 8} * (is_complex_type(type) ? 2 : 1);
}

// Steps through the numbers of a file, and remembers where the last one began.
class ByteCursor {
 public:
  ByteCursor(InputStream& input, Index index_bytes, ScalarType scalar)
      : input_(input), size_(input.bytes_left()), index_bytes_(index_bytes), scalar_(scalar) {}

  // Moves to the next so many bytes that are wanted. It reads ahead only that far.
  void seek(Index position, Index bytes) {
    next_ = last_ = position;
    wanted_end_ = position + bytes;
    window_end_ = 0;
  }

  Index next() const { return next_; }
  Index last() const { return last_; }
  bool at_end() const { return next_ == size_; }

  Index integer() { return index_bytes_ == 4 ? number<std::int32_t>() : number<std::int64_t>(); }

  template <Scalar T>
  T scalar() {
    const double real_part = real();
    return finite_scalar<T>(real_part, is_complex_type(scalar_) ? real() : 0.0);
  }

  // Turns the work's BadData into an error that says where the last number began.
  void naming_the_byte(const auto& work) const {
    try {
      work();
    } catch (const BadData& error) {
      input_.fail_at_byte(last_, error.what());
    }
  }

  void skip_integers(Index count, std::string_view what) { skip(count, index_bytes_, what); }
  void skip_scalars(Index count, ScalarType type) { skip(count, scalar_bytes(type), "values"); }

  // Whether the file ends, or another object starts, after that many values.
  bool object_ends_after(Index count, ScalarType type) const {
    if (count > (size_ - next_) / scalar_bytes(type)) return false;
    std::vector<char> room;
    const std::string_view rest = input_.bytes_at(next_ + count * scalar_bytes(type), sizeof(Index), room);
    return rest.empty() || starts_with_petsc_object(rest);
  }

 private:
  double real() { return is_single_precision(scalar_) ? number<float>() : number<double>(); }

  template <class Number>
  Number number() {
    last_ = std::exchange(next_, next_ + sizeof(Number));
    if (next_ > window_end_) move_window();
    return petsc::from_big_endian<Number>(window_.data() + (last_ - window_start_));
  }

  void move_window() {
    constexpr Index widest = 256 << 10;
    if (next_ > size_) throw BadData("the file ends within a header");
    window_ = input_.bytes_at(last_, std::clamp(wanted_end_ - last_, next_ - last_, widest), room_);
    window_start_ = last_;
    window_end_ = last_ + std::ssize(window_);
    if (next_ > window_end_) throw BadData("the file ends here: it was cut off after it was opened");
  }

  void skip(Index count, Index width, std::string_view what) {
    last_ = next_;
    const Index available = (size_ - next_) / width;
    if (count > available) {
      throw BadData(
          fmt::format("the file ends after {} of the {} {} that start here", available, count, what));
    }
    next_ += count * width;
  }

  InputStream& input_;
  Index size_;
  Index index_bytes_;
  ScalarType scalar_;
  Index next_ = 0;
  Index last_ = 0;
  Index wanted_end_ = 0;
  std::vector<char> room_;
  std::string_view window_;
  Index window_start_ = 0;
  Index window_end_ = 0;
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

// From version 3.20 PETSc writes its largest integer for a count of entries that does not fit.
Index entries_by_row_lengths(ByteCursor& cursor, Index rows) {
  const Index start = cursor.next();
  cursor.skip_integers(rows, "row lengths");
  cursor.seek(start, cursor.next() - start);
  Index sum = 0;
  for (Index i = 0; i < rows; ++i)
    sum += std::clamp<Index>(cursor.integer(), 0, std::numeric_limits<LocalIndex>::max());
  cursor.seek(start, 0);
  return sum;
}

ObjectInfo read_header(ByteCursor& cursor, Index class_id, ScalarType scalar) {
  if (!is_class_id(class_id)) throw BadData("what follows the previous object is not a Mat, a Vec or an IS");
  const bool is_matrix = class_id == petsc::mat_class_id;

  ObjectInfo object{.format = FileFormat::petsc_binary, .scalar = scalar};
  object.rows = cursor.integer();
  object.cols = is_matrix ? cursor.integer() : 1;
  check_extents(object.rows, object.cols);
  Index entries = is_matrix ? cursor.integer() : petsc::dense_marker;
  if (entries == std::numeric_limits<std::int32_t>::max() || entries == std::numeric_limits<Index>::max())
    entries = entries_by_row_lengths(cursor, object.rows);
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

Survey survey(InputStream& input, ScalarType scalar) {
  const Index index_bytes = index_bytes_of(input.peek(sizeof(Index)));
  ByteCursor cursor(input, index_bytes, scalar);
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

// Reads the lengths into the places of the offsets. Their sum stops just past the object's entries.
Index read_row_lengths(ByteCursor& cursor, const ObjectInfo& object, std::vector<Index>& offsets) {
  const Index too_many = object.stored_entries + 1;
  Index sum = 0;
  for (Index& length : std::span(offsets).subspan(1)) {
    length = cursor.integer();
    sum += std::clamp<Index>(length, 0, too_many - sum);
  }
  return sum;
}

// Adds up the lengths of the rows from `first` on, which have so many entries before them.
void add_up_row_lengths(ByteCursor& cursor, const PetscLayout& layout, Index first, Index before,
                        std::vector<Index>& offsets) {
  const Index entries = layout.object.stored_entries;
  const Index rows = std::ssize(offsets) - 1;
  for (Index i = 0; i < rows; ++i) {
    if (const Index length = offsets[i + 1]; length < 0 || length > entries - before - offsets[i]) {
      cursor.seek(layout.body + (first + i) * layout.index_bytes, 0);
      throw BadData(fmt::format("the row length {} does not fit the {} entries that the header declares",
                                length, entries));
    }
    offsets[i + 1] += offsets[i];
  }
  if (first + rows == layout.object.rows && before + offsets.back() != entries) {
    throw BadData(fmt::format("the row lengths add up to {}, but the header declares {} entries",
                              before + offsets.back(), entries));
  }
}

LocalIndex read_column(ByteCursor& cursor, const ObjectInfo& object) {
  const Index j = cursor.integer();
  if (j < 0 || j >= object.cols)
    throw BadData(
        fmt::format("column {} is outside the {} columns that the header declares", j, object.cols));
  return static_cast<LocalIndex>(j);
}

// Where `count` numbers of `width` bytes each lie.
struct NumberRun {
  Index position;
  Index count;
  Index width;
};

// Threads read chunks of the run, each with a cursor of its own. The fault that comes first is reported.
template <class Number>
std::vector<Number> read_run(const ByteCursor& in_file, NumberRun run, int threads, auto read_number) {
  constexpr Index chunk_length = 1 << 18;
  std::vector<Number> numbers;
  numbers.reserve(run.count);
  prefer_huge_pages(numbers.data(), run.count * Index{sizeof(Number)});
  numbers.resize(run.count);

  Index next = 0;
  const auto fetch = [&](Index& first) {
    return (first = std::exchange(next, next + chunk_length)) < run.count;
  };
  const auto read_chunk = [&](Index first) {
    const auto chunk = std::span(numbers).subspan(first, std::min(chunk_length, run.count - first));
    ByteCursor cursor = in_file;
    cursor.seek(run.position + first * run.width, std::ssize(chunk) * run.width);
    cursor.naming_the_byte([&] {
      for (Number& number : chunk) number = read_number(cursor);
    });
  };
  run_pipeline<Index>(run.count > chunk_length ? threads : 1, fetch, read_chunk, [](Index /*first*/) {});
  return numbers;
}

}  // namespace

bool starts_with_petsc_object(std::string_view bytes) {
  const Index index_bytes = index_bytes_of(bytes);
  if (std::ssize(bytes) < index_bytes) return false;
  return is_class_id(index_bytes == 4 ? petsc::from_big_endian<std::int32_t>(bytes.data())
                                      : petsc::from_big_endian<std::int64_t>(bytes.data()));
}

PetscObjects find_petsc_objects(InputStream& input, std::optional<ScalarType> scalar) {
  const ScalarType expected = scalar.value_or(ScalarType::f64);
  const Survey first = survey(input, expected);
  PetscObjects best = first.objects;
  // A wider type can fit by chance, if its values swallow the objects after them.
  for (const ScalarType other : {ScalarType::f32, ScalarType::c128}) {
    if (const Survey next = survey(input, other); !scalar && next.objects.count() > best.count())
      best = next.objects;
  }
  if (best.count() > 0) return best;
  input.fail_at_byte(first.fault_byte, fmt::format("{} (with {} values{})", *first.fault, to_string(expected),
                                                   scalar ? "" : "; no other scalar type fits either"));
}

template <Scalar T>
Contents<T> read_petsc_rows(InputStream& input, const PetscLayout& layout, Index first, Index rows,
                            const Communicator& ranks, int threads) {
  const ObjectInfo& object = layout.object;
  const Index index_bytes = layout.index_bytes;
  const Index value_bytes = scalar_bytes(object.scalar);
  ByteCursor cursor(input, index_bytes, object.scalar);
  const auto step = [&](const std::function<void()>& work) {
    with_same_error(ranks, [&] { cursor.naming_the_byte(work); });
  };
  CsrArrays<T> own;
  const auto read_values = [&](Index position, Index count) {
    own.values = read_run<T>(cursor, {position, count, value_bytes}, threads,
                             [](ByteCursor& at) { return at.scalar<T>(); });
  };

  if (object.storage == Storage::dense) {
    step([&] { read_values(layout.body + first * object.cols * value_bytes, rows * object.cols); });
    return from_row_major(rows, object.cols, std::move(own.values));
  }
  Index count = 0;
  own.row_offsets.resize(rows + 1);
  cursor.seek(layout.body + first * index_bytes, rows * index_bytes);
  step([&] { count = read_row_lengths(cursor, object, own.row_offsets); });
  const Index before = ranks.total_before(count);
  step([&] { add_up_row_lengths(cursor, layout, first, before, own.row_offsets); });

  const Index columns = layout.body + object.rows * index_bytes;
  step([&] {
    own.columns = read_run<LocalIndex>(cursor, {columns + before * index_bytes, count, index_bytes}, threads,
                                       [&](ByteCursor& at) { return read_column(at, object); });
  });
  step([&] { read_values(columns + object.stored_entries * index_bytes + before * value_bytes, count); });
  return own;
}

#define RV_INSTANTIATE(T)                                                                                   \
  template Contents<T> read_petsc_rows(InputStream&, const PetscLayout&, Index, Index, const Communicator&, \
                                       int);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
