#include "io/harwell_boeing/boeing_reader.hpp"

#include <fmt/core.h>

#include "io/streams/text.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

// The pointers, counted from 0.
std::vector<Index> BoeingReader::read_offsets(Index pointers, Index indices) {
  cards_.begin_list(header_.pointer_format, pointers, "pointers");
  if (const Index first = cards_.integer(); first != 1)
    throw BadData(fmt::format("the first pointer is {}, but Harwell-Boeing indices start at 1", first));
  std::vector<Index> offsets{0};
  while (std::ssize(offsets) < pointers) {
    const Index pointer = cards_.integer();
    if (pointer <= offsets.back())
      throw BadData(fmt::format("the pointer {} is less than the one before", pointer));
    offsets.push_back(pointer - 1);
  }
  if (offsets.back() != indices) {
    throw BadData(fmt::format("the pointers end after {} entries, but the header declares {}", offsets.back(),
                              indices));
  }
  return offsets;
}

LocalIndex BoeingReader::read_row(Index rows) {
  const Index row = cards_.integer();
  if (row == 0) throw BadData("a row is 0, but Harwell-Boeing indices start at 1");
  if (row < 0 || row > rows)
    throw BadData(fmt::format("row {} is outside the {} rows that the header declares", row, rows));
  return static_cast<LocalIndex>(row - 1);
}

void BoeingReader::begin_values(const FortranFormat& format, Index count) {
  const bool complex = header_.field == Field::complex;
  cards_.begin_list(format, complex ? 2 * count : count, complex ? "real and imaginary parts" : "values");
}

template <Scalar T>
T BoeingReader::read_value() {
  const double real = finite<Real<T>>(cards_.real());  // Checked before the line can change.
  return finite_scalar<T>(real, header_.field == Field::complex ? cards_.real() : 0.0);
}

// With no format for the values, they are all 1.
template <Scalar T>
TripletArrays<T> BoeingReader::read_columns(const ObjectInfo& object, const FortranFormat* value_format) {
  const std::vector<Index> offsets = read_offsets(object.cols + 1, object.stored_entries);
  const bool mirrors = object.symmetry != Symmetry::general;
  TripletArrays<T> entries;
  entries.reserve(std::min(object.stored_entries, input_.size_on_disk()) * (mirrors ? 2 : 1));

  cards_.begin_list(header_.index_format, object.stored_entries, "row indices");
  bool below = false;
  bool above = false;
  for (LocalIndex j = 0; j < object.cols; ++j) {
    for (Index k = offsets[j]; k < offsets[j + 1]; ++k) {
      const LocalIndex i = read_row(object.rows);
      below |= i > j;
      above |= i < j;
      if (mirrors && below && above) {
        throw BadData(
            "there are entries in both triangles, but the type declares a symmetry, which mirrors one "
            "of them; if the file lists the whole matrix, make the type's second letter U");
      }
      entries.add(i, j, T{1});
    }
  }

  if (value_format != nullptr) begin_values(*value_format, object.stored_entries);
  for (Index k = 0; k < object.stored_entries; ++k) {
    if (value_format != nullptr) entries.values[k] = read_value<T>();
    if (mirrors && entries.rows[k] != entries.columns[k]) {
      entries.add(entries.columns[k], entries.rows[k], mirrored(entries.values[k], object.symmetry));
    } else if (object.symmetry == Symmetry::skew_symmetric && entries.values[k] != T{}) {
      throw BadData("a diagonal entry is not zero, but the type says skew-symmetric");
    }
  }
  return entries;
}

// Each element has a list of unknowns, and a dense matrix on those, by columns: of a symmetric one, the lower
// triangle, and of a skew-symmetric one, that without its diagonal.
template <Scalar T>
TripletArrays<T> BoeingReader::read_elements(const ObjectInfo& matrix) {
  const std::vector<Index> offsets = read_offsets(header_.pointers, header_.indices);
  Index values = 0;
  for (std::size_t e = 1; e < offsets.size() && values <= matrix.stored_entries; ++e) {
    const Index size = offsets[e] - offsets[e - 1];
    check_extents(size, size);
    values += array_entries(size, size, matrix.symmetry);
  }
  if (values != matrix.stored_entries) {
    throw BadData(fmt::format("the elements' sizes do not fit the {} values that the header declares",
                              matrix.stored_entries));
  }
  cards_.begin_list(header_.index_format, header_.indices, "row indices");
  while (std::ssize(element_rows_) < header_.indices) element_rows_.push_back(read_row(matrix.rows));

  begin_values(header_.value_format, values);
  const bool mirrors = matrix.symmetry != Symmetry::general;
  const Index below_diagonal = matrix.symmetry == Symmetry::skew_symmetric ? 1 : 0;
  TripletArrays<T> entries;
  for (std::size_t e = 1; e < offsets.size(); ++e) {
    for (Index j = offsets[e - 1]; j < offsets[e]; ++j) {
      for (Index i = mirrors ? j + below_diagonal : offsets[e - 1]; i < offsets[e]; ++i) {
        const T value = read_value<T>();
        entries.add(element_rows_[i], element_rows_[j], value);
        if (mirrors && i != j)
          entries.add(element_rows_[j], element_rows_[i], mirrored(value, matrix.symmetry));
      }
    }
  }
  return entries;
}

template <Scalar T>
Contents<T> BoeingReader::read_vectors(const ObjectInfo& object) {
  if (object.storage == Storage::sparse && !header_.is_elemental)
    return read_columns<T>(object, &header_.rhs_format);
  begin_values(header_.rhs_format, object.stored_entries);
  TripletArrays<T> entries;
  for (Index k = 0; k < object.stored_entries; ++k) {
    if (object.storage == Storage::dense) {
      entries.values.push_back(read_value<T>());
    } else {
      entries.add(element_rows_[k % header_.indices], static_cast<LocalIndex>(k / header_.indices),
                  read_value<T>());
    }
  }
  if (object.storage == Storage::dense) return DenseArray<T>{std::move(entries.values)};
  return entries;
}

// Exact solutions are checked, but not handed out, so that none is taken for an initial guess.
void BoeingReader::read_to_end() {
  const Index count = header_.has_solutions ? objects().front().cols * objects().back().cols : 0;
  begin_values(header_.rhs_format, count);
  for (Index k = 0; k < count; ++k) read_value<std::complex<double>>();
  if (const std::string_view card = cards_.next_card(); !card.empty())
    throw BadData("more follows than the header declares: " + excerpt(card));
}

template <Scalar T>
Contents<T> BoeingReader::read(std::size_t place, std::vector<std::string>& warnings) try {
  const ObjectInfo& object = objects()[place];
  Contents<T> contents =
      place > 0 ? read_vectors<T>(object)
      : header_.is_elemental
          ? read_elements<T>(object)
          : read_columns<T>(object, header_.field == Field::pattern ? nullptr : &header_.value_format);
  if (place + 1 == objects().size()) read_to_end();
  for (std::string& warning : cards_.take_warnings()) warnings.push_back(std::move(warning));
  return contents;
} catch (const BadData& error) {
  input_.fail_at_line(cards_.line(), error.what());
}

#define RV_INSTANTIATE(T) template Contents<T> BoeingReader::read(std::size_t, std::vector<std::string>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
