// The Python tests exchange files with NumPy and SciPy themselves.

#include <fmt/core.h>

#include "io/numpy/npz_reader.hpp"
#include "io/object_writer.hpp"
#include "io/reading.hpp"
#include "io/validation.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

template <class Number>
std::string npy(const std::string& dtype, const std::string& shape, const std::vector<Number>& numbers,
                const std::string& fortran_order = "False") {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", dtype, fortran_order, shape);
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number));
}

TEST(Npy, ReadsEachOrderAndType) {
  EXPECT_EQ(rows_of(npy<double>("<f8", "2, 3", {1, 2, 3, 4, 5, 6})), (Rows<>{{1, 2, 3}, {4, 5, 6}}));
  EXPECT_EQ(rows_of(npy<float>("<f4", "2L, 2L", {1, 2, 3, 4}, "True")), (Rows<>{{1, 3}, {2, 4}}));
  EXPECT_EQ(rows_of(npy<std::int8_t>(">i2", "2,", {1, 2, -1, -2})), (Rows<>{{258}, {-2}}));
  EXPECT_EQ(rows_of(npy<std::uint16_t>("<f2", "2,", {0xC100, 0x0001})), (Rows<>{{-2.5}, {0x1p-24}}));
  EXPECT_EQ(rows_of<C128>(npy<float>("<c8", "", {1, 2})), (Rows<C128>{{C128(1, 2)}}));
}

TEST(Npy, RefusesWhatIsNoMatrix) {
  const std::string whole = npy<double>("<f8", "2,", {1, 2});
  for (std::size_t size = 6; size < whole.size(); ++size)
    EXPECT_THAT(refusal_of(whole.substr(0, size)), HasSubstr("the file ends"));
  expect_refusals({
      {whole + whole, fmt::format("{} bytes follow the array", whole.size())},
      {npy<double>("<f8", "9999999999, 9999999999", {1}), "the file ends after 1 of the"},
      {npy<double>("<f8", "1, 2", {1, NAN}), "row 1, column 2 (counting from 1): a value is NaN"},
      {npy<double>("<f8", "1, 1, 1", {1}), "this is an array of 3 dimensions"},
      {npy<double>("<U2", "1,", {1}), "this is an array of the dtype \"<U2\""},
      {npy<double>("<f16", "1,", {1, 1}), "the dtype \"<f16\" is not read"},
      {npy<double>("|O", "", {1}), "the array holds Python objects, which are never unpickled"},
  });
}

TEST(Npy, HoldsOnlyDenseArrays) {
  const ScratchFolder folder;
  const std::vector<double> values{1, 2, 3, 4, 5, 6};
  detail::write_object(folder.path("a.npy"), detail::DenseOutput<double>{2, 3, values});
  EXPECT_EQ(folder.get("a.npy").size(), 128 + 6 * sizeof(double));
  EXPECT_EQ(rows_of(folder.get("a.npy")), (Rows<>{{1, 3, 5}, {2, 4, 6}}));
  const std::vector<Index> offsets{0};
  EXPECT_THAT(file_error_of([&] {
                detail::write_object(folder.path("a.npy"), detail::SparseOutput<double>{0, 0, offsets});
              }),
              HasSubstr("write a sparse matrix to .npz"));
}

std::string fault_of_csr(const std::vector<int>& pointers, const std::vector<int>& columns) try {
  std::vector<detail::ArchiveMember> members;
  const auto add = [&](const std::string& name, const std::string& bytes) {
    members.push_back({name + ".npy", std::make_unique<char[]>(bytes.size()), bytes.size()});
    bytes.copy(members.back().bytes.get(), bytes.size());
  };
  add("format", npy<char>("|S3", "", {'c', 's', 'r'}));
  add("shape", npy<int>("<i4", "2,", {2, 2}));
  add("data", npy<double>("<f8", "2,", {1, 2}));
  add("indptr", npy("<i4", fmt::format("{},", pointers.size()), pointers));
  add("indices", npy("<i4", fmt::format("{},", columns.size()), columns));
  detail::contents_of<double>(detail::read_npz_variables(members, "").at(0));
  return "none";
} catch (const detail::BadData& error) {
  return error.what();
}

TEST(Npz, ChecksEveryIndex) {
  EXPECT_EQ(fault_of_csr({0, 1, 2}, {0, 1}), "none");
  EXPECT_THAT(fault_of_csr({0, 1, 2}, {0, 2}), HasSubstr("the column 2, at place 1"));
  EXPECT_THAT(fault_of_csr({0, 3, 2}, {0, 1}), HasSubstr("the index pointer 3"));
  EXPECT_THAT(fault_of_csr({0, 1, 1}, {0, 1}), HasSubstr("the index pointer 1, at place 2"));
  EXPECT_THAT(fault_of_csr({0, 2}, {0, 1}), HasSubstr("there are 2 index pointers, but the matrix needs 3"));
  EXPECT_THAT(fault_of_csr({0, 1, 1}, {0}), HasSubstr("there are 1 column indices"));
}

}  // namespace
}  // namespace resolvent::testing
