#include "io/numpy/npz_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/numpy/npy_array.hpp"
#include "io/streams/text.hpp"
#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

constexpr std::string_view npy_ending = ".npy";

auto in_member(const ArchiveMember& member, const auto& use) try {
  return use(parse_npy(member.view(), member.bytes));
} catch (const BadData& error) {
  throw BadData(fmt::format("{}: {}", printable(member.name), error.what()));
}

// The arrays that scipy.sparse.save_npz writes.
class SparseParts {
 public:
  explicit SparseParts(const std::vector<ArchiveMember>& members) : members_(members) {}

  bool has(std::string_view name) const { return find(name) != members_.end(); }

  NpyArray array(std::string_view name) const {
    return in_member(member(name), [](NpyArray parsed) { return parsed; });
  }

  NumberArray numbers(std::string_view name) const {
    return in_member(member(name), [](const NpyArray& parsed) { return parsed.numbers(); });
  }

 private:
  std::vector<ArchiveMember>::const_iterator find(std::string_view name) const {
    return std::find_if(
        members_.begin(), members_.end(),
        [file = fmt::format("{}{}", name, npy_ending)](const ArchiveMember& m) { return m.name == file; });
  }

  const ArchiveMember& member(std::string_view name) const {
    if (!has(name)) throw BadData(fmt::format("the sparse matrix has no array '{}'", name));
    return *find(name);
  }

  const std::vector<ArchiveMember>& members_;
};

// The same numbers with their last index varying fastest.
NumberArray in_row_major_order(const NpyArray& array, NumberArray numbers) {
  if (!array.is_column_major || array.shape.size() < 2) return numbers;
  std::vector<double> real(numbers.count);
  std::vector<double> imaginary(numbers.imaginary != nullptr ? numbers.count : 0);
  for (Index k = 0; k < numbers.count; ++k) {
    Index place = 0;
    Index rest = k;
    for (const Index extent : array.shape) {
      place = place * extent + rest % extent;
      rest /= extent;
    }
    real[place] = numbers[k];
    if (!imaginary.empty()) imaginary[place] = numbers.imaginary_part(k);
  }
  return NumberArray::holding(std::move(real), std::move(imaginary));
}

ArrayObject read_scipy_matrix(const SparseParts& parts) {
  std::string format(parts.array("format").data);
  std::erase(format, '\0');  // A Unicode string has four bytes a letter.
  const NpyArray data = parts.array("data");
  ArrayObject matrix{.info = {.format = FileFormat::numpy, .scalar = data.scalar()},
                     .values = in_row_major_order(data, parts.numbers("data"))};
  const NumberArray shape = parts.numbers("shape");
  if (shape.count != 2) throw BadData(fmt::format("the sparse array has {} dimensions, not 2", shape.count));

  if (format == "csr" || format == "csc" || format == "bsr") {
    matrix.layout = format == "csc" ? ArrayLayout::csc : ArrayLayout::bsr;
    matrix.pointers = parts.numbers("indptr");
    matrix.indices = parts.numbers("indices");
  } else if (format == "coo") {
    matrix.layout = ArrayLayout::coo;
    matrix.pointers = parts.numbers("row");
    matrix.indices = parts.numbers("col");
  } else if (format == "dia") {
    matrix.layout = ArrayLayout::dia;
    matrix.indices = parts.numbers("offsets");
  } else {
    throw BadData(fmt::format("the sparse format {} is not csr, csc, bsr, coo or dia", excerpt(format)));
  }
  const std::size_t dimensions = format == "bsr" ? 3 : format == "dia" ? 2 : 1;
  if (data.shape.size() != dimensions || (format == "dia" && data.shape[0] != matrix.indices.count))
    throw BadData(fmt::format("the shape of the array 'data' does not suit the format {}", format));
  if (format == "bsr") {
    check_extents(matrix.block_rows = data.shape[1], matrix.block_cols = data.shape[2]);
  }
  const auto extent = [&](Index k) { return parse_integer(fmt::format("{}", shape[k])); };
  set_shape(matrix, extent(0), extent(1));
  return matrix;
}

}  // namespace

bool is_npz(const std::vector<ArchiveMember>& members) {
  return std::all_of(members.begin(), members.end(),
                     [](const ArchiveMember& member) { return member.name.ends_with(npy_ending); });
}

std::vector<ArrayObject> read_npz_variables(const std::vector<ArchiveMember>& members,
                                            const std::string& wanted) {
  if (const SparseParts parts(members); wanted.empty() && parts.has("data")) {
    if (parts.has("format")) return {read_scipy_matrix(parts)};
    if (parts.has("indptr") || parts.has("row")) {
      throw BadData(
          "these are the arrays of a sparse matrix, but none gives its format; save it with "
          "scipy.sparse.save_npz");
    }
  }
  std::vector<ArrayObject> variables;
  for (const ArchiveMember& member : members) {
    const std::string name = member.name.substr(0, member.name.size() - npy_ending.size());
    try {
      variables.push_back(in_member(member, [](const NpyArray& array) { return array.as_object(); }));
    } catch (const BadData&) {
      if (wanted.empty() || wanted == name) throw;
      variables.push_back({.obstacle = "unreadable"});
    }
    variables.back().name = name;
  }
  return variables;
}

}  // namespace resolvent::detail
