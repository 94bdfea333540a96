#include <cmath>
#include <cstring>
#include <random>

#include "io/object_writer.hpp"
#include "io/reading.hpp"
#include "support/format_libraries.hpp"
#include "support/petsc_bytes.hpp"

namespace resolvent::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

void write_column(const std::string& path, const std::vector<double>& values) {
  detail::write_object(path, detail::DenseOutput<double>{std::ssize(values), 1, values});
}

// Random bit patterns, so that every exponent occurs, subnormal ones too.
template <Scalar T>
std::vector<T> random_values(std::size_t count) {
  std::mt19937_64 random(count);
  std::vector<T> values(count);
  for (Real<T>& part :
       std::span(reinterpret_cast<Real<T>*>(values.data()), count * sizeof(T) / sizeof(Real<T>))) {
    do {
      const std::uint64_t bits = random();
      std::memcpy(&part, &bits, sizeof part);
    } while (!std::isfinite(part));
  }
  values.front() = -T{};
  return values;
}

template <Scalar T>
void expect_round_trip(const std::string& name, ScalarType scalar) {
  const ScratchFolder folder;
  const std::vector<T> values = random_values<T>(6000);
  const auto expect_same_bits = [&](const auto& written) {
    detail::write_object(folder.path(name), written);
    detail::ObjectReader reader(folder.path(name), scalar);
    EXPECT_TRUE(reader.next()->rows == written.rows && reader.next()->cols == written.cols);
    const std::vector<T> read =
        std::visit([](const auto& arrays) { return arrays.values; }, reader.read<T>(2));
    ASSERT_EQ(read.size(), values.size());
    EXPECT_EQ(std::memcmp(read.data(), values.data(), values.size() * sizeof(T)), 0) << name;
  };
  const std::vector<Index> row_offsets{0, 1000, 1000, 6000};
  const std::vector<LocalIndex> columns(values.size(), 1);
  expect_same_bits(detail::SparseOutput<T>{3, 2, row_offsets, columns, values});
  expect_same_bits(detail::DenseOutput<T>{2000, 3, values});
  expect_same_bits(detail::DenseOutput<T>{6000, 1, values});
}

TEST(Writing, ReadsBackToTheSameBits) {
  for (const std::string name : {"a.mtx", "a.mtx.gz", "a.petsc"}) {
    expect_round_trip<float>(name, ScalarType::f32);
    expect_round_trip<double>(name, ScalarType::f64);
    expect_round_trip<std::complex<float>>(name, ScalarType::c64);
    expect_round_trip<C128>(name, ScalarType::c128);
  }
}

TEST(Writing, NumPyFilesReadBackToTheSameBits) {
  RV_SKIP_WITHOUT(libarchive);
  expect_round_trip<float>("a.npz", ScalarType::f32);
  expect_round_trip<double>("a.npz", ScalarType::f64);
  expect_round_trip<std::complex<float>>("a.npz", ScalarType::c64);
  expect_round_trip<C128>("a.npz", ScalarType::c128);
}

TEST(Writing, FollowsTheFormats) {
  const ScratchFolder folder;
  const std::vector<Index> row_offsets{0, 2, 3};
  const std::vector<LocalIndex> columns{0, 1, 1};
  const std::vector<double> values{0.1, -2, 3e30};
  for (const std::string name : {"a.mtx", "a.petsc"}) {
    detail::write_object(folder.path(name), detail::SparseOutput<double>{2, 2, row_offsets, columns, values});
  }
  write_column(folder.path("b.petsc"), {1, 2});
  EXPECT_EQ(folder.get("a.mtx"),
            "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 0.1\n1 2 -2\n2 2 3e+30\n");
  EXPECT_EQ(folder.get("a.petsc"), PetscBytes{}.triangle(values));
  EXPECT_EQ(folder.get("b.petsc"), PetscBytes{}.pair({1, 2}));
}

TEST(Writing, AFailureLeavesTheOldFileAndNothingElse) {
  const ScratchFolder folder;
  const std::string path = folder.put("x.mtx", "precious");
  EXPECT_THAT(file_error_of([&] {
                write_column(path, {1, NAN});
              }),
              HasSubstr("x.mtx: cannot write: a value is NaN"));
  detail::check_output_path(path);
  EXPECT_EQ(folder.get("x.mtx"), "precious");
  EXPECT_EQ(folder.file_count(), 1);
}

TEST(Writing, KeepsLinksAndPermissions) {
  const ScratchFolder folder;
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.put("x.petsc", "old"), owner_only);
  fs::create_symlink("x.petsc", folder.path("link.petsc"));
  write_column(folder.path("link.petsc"), {1, 2});
  EXPECT_EQ(folder.get("x.petsc"), PetscBytes{}.pair({1, 2}));
  EXPECT_EQ(fs::status(folder.path("x.petsc")).permissions(), owner_only);
}

TEST(Writing, FollowsALinkToAFileThatDoesNotExistYet) {
  const ScratchFolder folder;
  fs::create_directory(folder.path("results"));
  fs::create_symlink("x.petsc", folder.path("results/second.petsc"));
  fs::create_symlink("results/second.petsc", folder.path("link.petsc"));
  write_column(folder.path("link.petsc"), {1, 2});
  EXPECT_TRUE(fs::is_symlink(folder.path("link.petsc")) &&
              fs::is_symlink(folder.path("results/second.petsc")));
  EXPECT_EQ(folder.get("results/x.petsc"), PetscBytes{}.pair({1, 2}));

  fs::create_symlink("absent/x.petsc", folder.path("astray.petsc"));
  fs::create_symlink("loop.petsc", folder.path("loop.petsc"));
  EXPECT_THAT(file_error_of([&] { write_column(folder.path("astray.petsc"), {1}); }),
              HasSubstr("No such file"));
  EXPECT_THAT(file_error_of([&] { write_column(folder.path("loop.petsc"), {1}); }),
              HasSubstr("Too many levels"));
}

TEST(Files, BadPathsAreNamed) {
  const ScratchFolder folder;
  fs::create_directory(folder.path("folder.mtx"));
  const auto writing = [&](const char* name) {
    return file_error_of([&] { write_column(folder.path(name), {1}); });
  };
  const auto reading = [&](const char* name) {
    return file_error_of([&] { detail::ObjectReader(folder.path(name), {}); });
  };
  EXPECT_THAT(writing("x.txt"), HasSubstr("x.txt: cannot write: the name must end in .mtx"));
  EXPECT_THAT(writing("missing/x.mtx"), HasSubstr("x.mtx: cannot write: No such file"));
  EXPECT_THAT(writing("folder.mtx"), HasSubstr("not a regular file"));
  EXPECT_THAT(reading("missing.mtx"), HasSubstr("missing.mtx: cannot open: No such file"));
  EXPECT_THAT(reading("folder.mtx"), HasSubstr("folder.mtx: cannot read: Is a directory"));
}

TEST(Files, CutOrDamagedGzipIsRefused) {
  const ScratchFolder folder;
  write_column(folder.path("x.mtx.gz"), random_values<double>(50'000));
  std::string bytes = folder.get("x.mtx.gz");
  for (const std::size_t size : {std::size_t{20}, bytes.size() / 2, bytes.size() - 1}) {
    EXPECT_THAT(refusal_of(bytes.substr(0, size)), HasSubstr("the gzip stream ends early"));
  }
  EXPECT_THAT(refusal_of(with_bad_checksum(bytes)), HasSubstr("the gzip stream is damaged"));
}

}  // namespace
}  // namespace resolvent::testing
