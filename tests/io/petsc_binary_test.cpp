#include <cmath>
#include <numeric>

#include "io/reading.hpp"
#include "support/petsc_bytes.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

constexpr PetscBytes usual;

TEST(PetscBinary, FindsTheWidthsAndReadsEachObjectInTurn) {
  for (const PetscBytes file : {PetscBytes{4, 4}, PetscBytes{4, 8}, PetscBytes{8, 4}, PetscBytes{8, 8}}) {
    detail::ObjectReader reader =
        open_bytes(file.triangle({1, 2, 3}) + file.pair({4, 5}) + file.pair({6, 7}));
    EXPECT_EQ(reader.next()->scalar, file.real_bytes == 4 ? ScalarType::f32 : ScalarType::f64);
    EXPECT_EQ(next_rows(reader), (Rows<>{{1, 2}, {0, 3}}));
    EXPECT_EQ(next_rows(reader), (Rows<>{{4}, {5}}));
    EXPECT_EQ(next_rows(reader), (Rows<>{{6}, {7}}));
    EXPECT_FALSE(reader.next());
    EXPECT_THAT(file_error_of([&] { reader.read<double>(1); }), HasSubstr("no further"));
  }
}

TEST(PetscBinary, ReadsComplexValues) {
  const Rows<C128> expected{{C128(1, 2)}, {C128(3, 4)}};
  EXPECT_EQ(rows_of<C128>(usual.pair({1, 2, 3, 4})), expected);

  const std::string eight_bytes_each = PetscBytes{4, 4}.pair({1, 2, 3, 4});
  EXPECT_EQ(open_bytes(eight_bytes_each).next()->scalar, ScalarType::f64);
  detail::ObjectReader told = open_bytes(eight_bytes_each, ScalarType::c64);
  EXPECT_EQ(next_rows<C128>(told), expected);
}

TEST(PetscBinary, DoesNotTakeSingleComplexForDoubleInSilence) {
  const auto vec = [](const PetscBytes& file, const std::vector<double>& parts) {
    return file.integers({PetscBytes::vec, std::ssize(parts) * file.real_bytes / 8}) + file.reals(parts);
  };
  const PetscBytes single{.real_bytes = 4};
  std::vector<double> waves(200);
  for (std::size_t k = 0; k < waves.size(); ++k) waves[k] = std::sin(1.0 + static_cast<double>(k));
  EXPECT_THAT(refusal_of(vec(single, waves)), HasSubstr("the values look like c64"));
  EXPECT_EQ(open_bytes(vec(single, waves), ScalarType::f64).next()->rows, 100);

  std::vector<double> real_waves = waves;
  for (std::size_t k = 1; k < waves.size(); k += 2) real_waves[k] = 0;
  for (const std::vector<double>& parts : {real_waves, std::vector<double>{4, 0.5, -1, 0}})
    EXPECT_THAT(open_bytes(vec(single, parts)).warnings(), ::testing::ElementsAre(HasSubstr("could be c64")));

  std::vector<double> widened = waves;
  for (double& value : widened) value = static_cast<float>(value);
  for (const std::vector<double>& values : {waves, widened, std::vector{4.0, -1.0, 0.1, 0.01, 1.0 / 3}})
    EXPECT_THAT(open_bytes(vec(usual, values)).warnings(), ::testing::IsEmpty());
}

TEST(PetscBinary, CountsTheEntriesWhereTheHeaderHasTheLargestInteger) {
  for (const PetscBytes file : {PetscBytes{4, 8}, PetscBytes{8, 8}}) {
    const std::int64_t largest = file.index_bytes == 4 ? INT32_MAX : INT64_MAX;
    const std::string header = file.integers({PetscBytes::mat, 2, 2, largest});
    detail::ObjectReader reader =
        open_bytes(header + file.integers({2, 1, 0, 1, 1}) + file.reals({1, 2, 3}) + file.pair({4, 5}));
    EXPECT_EQ(reader.next()->stored_entries, 3);
    EXPECT_EQ(next_rows(reader), (Rows<>{{1, 2}, {0, 3}}));
    EXPECT_EQ(next_rows(reader), (Rows<>{{4}, {5}}));
    EXPECT_THAT(refusal_of(header + file.integers({2})),
                HasSubstr("the file ends after 1 of the 2 row lengths"));
  }
}

TEST(PetscBinary, ReadsRealVectorsAfterAComplexMatrix) {
  detail::ObjectReader reader =
      open_bytes(usual.triangle({1, 2, 3, 4, 5, 6}) + usual.pair({7, 8}) + usual.pair({1, 2, 3, 4}));
  EXPECT_EQ(next_rows<C128>(reader), (Rows<C128>{{C128(1, 2), C128(3, 4)}, {0, C128(5, 6)}}));
  EXPECT_EQ(next_rows(reader), (Rows<>{{7}, {8}}));
  EXPECT_EQ(next_rows<C128>(reader), (Rows<C128>{{C128(1, 2)}, {C128(3, 4)}}));
}

TEST(PetscBinary, IsNotMisledByAWiderTypeThatFitsByChance) {
  const PetscBytes single{.real_bytes = 4};
  const std::string file =
      single.triangle({1, 2, 3}) + single.integers({PetscBytes::vec, 1}) + single.reals({4});
  EXPECT_EQ(open_bytes(file).next()->scalar, ScalarType::f32);
}

TEST(PetscBinary, ReadsDenseMatricesByRows) {
  EXPECT_EQ(rows_of(usual.integers({PetscBytes::mat, 2, 3, -1}) + usual.reals({1, 2, 3, 4, 5, 6})),
            (Rows<>{{1, 2, 3}, {4, 5, 6}}));
}

TEST(PetscBinary, PassesOverIndexSetsWithAWarning) {
  for (const PetscBytes file : {PetscBytes{4, 4}, PetscBytes{4, 8}, PetscBytes{8, 4}, PetscBytes{8, 8}}) {
    const std::string set = file.integers({PetscBytes::index_set, 1, 0});
    EXPECT_EQ(rows_of(file.triangle({1, 2, 3}) + set), (Rows<>{{1, 2}, {0, 3}}));
    detail::ObjectReader reader =
        open_bytes((set + file.triangle({1, 2, 3})).append(set + file.pair({4, 5})));
    EXPECT_EQ(next_rows(reader), (Rows<>{{1, 2}, {0, 3}}));
    EXPECT_EQ(next_rows(reader), (Rows<>{{4}, {5}}));
    EXPECT_THAT(reader.warnings().at(0), HasSubstr("2 index sets are passed over"));
    EXPECT_THAT(refusal_of(set), HasSubstr("only index sets"));
  }
  EXPECT_THAT(refusal_of(usual.pair({1, 2}) + usual.integers({PetscBytes::index_set, 9, 0})),
              HasSubstr("byte 32: the file ends after 1 of the 9 indices"));
  EXPECT_THAT(refusal_of(usual.integers({PetscBytes::index_set, -2})), HasSubstr("negative"));
}

TEST(PetscBinary, RefusesAFileCutAtAnyByte) {
  const std::string whole = usual.triangle({1, 2, 3});
  for (std::size_t size = 4; size < whole.size(); ++size) {
    EXPECT_THAT(file_error_of([&] { open_bytes(whole.substr(0, size), ScalarType::f64); }),
                HasSubstr("the file ends"));
  }
  EXPECT_THAT(refusal_of(whole.substr(0, whole.size() - 1)),
              HasSubstr("/input: byte 36: the file ends after 2 of the 3 values"));
}

TEST(PetscBinary, NamesTheBadByte) {
  const auto matrix = [](const std::vector<std::int64_t>& structure) {
    return usual.integers({PetscBytes::mat, 2, 2, 2}) + usual.integers(structure) + usual.reals({1, 1});
  };
  EXPECT_THAT(refusal_of(matrix({1, -1, 0, 1})), HasSubstr("byte 20: the row length -1"));
  EXPECT_THAT(refusal_of(matrix({3, 0, 0, 1})), HasSubstr("byte 16: the row length 3"));
  EXPECT_THAT(refusal_of(matrix({1, 0, 0, 1})), HasSubstr("the row lengths add up to 1"));
  EXPECT_THAT(refusal_of(matrix({1, 1, 0, 2})), HasSubstr("byte 28: column 2 is outside"));
  EXPECT_THAT(refusal_of(usual.pair({1, NAN})), HasSubstr("byte 16: a value is NaN"));
  EXPECT_THAT(refusal_of<float>(usual.pair({1e300, 1})), HasSubstr("byte 8: the value 1e+300 overflows"));
  EXPECT_THAT(refusal_of(usual.pair({1, 2}) + "junk"),
              HasSubstr("byte 24: what follows the previous object"));
  EXPECT_THAT(refusal_of(usual.pair({1, 2, 3, 4})), HasSubstr("the values are complex"));
}

TEST(PetscBinary, GivesSeveralThreadsTheSameValuesAndTheFirstFault) {
  std::vector<double> values(900'000);
  std::iota(values.begin(), values.end(), 0);
  const auto read = [&] {
    return open_bytes(usual.integers({PetscBytes::vec, std::ssize(values)}) + usual.reals(values))
        .read<double>(4);
  };
  EXPECT_TRUE(std::get<detail::DenseArray<double>>(read()).values == values);
  values[500'000] = values[530'000] = values[800'000] = NAN;
  EXPECT_THAT(file_error_of(read), HasSubstr("byte 4000008: a value is NaN"));
}

TEST(PetscBinary, RefusesHugeClaimsWithoutAllocatingForThem) {
  const PetscBytes wide{8, 8};
  EXPECT_THAT(refusal_of(wide.integers({PetscBytes::vec, 1LL << 40})), HasSubstr("exceeds the limit"));
  EXPECT_THAT(refusal_of(wide.integers({PetscBytes::mat, 0, 0, 1LL << 62})),
              HasSubstr("the file ends after 0"));
  EXPECT_THAT(refusal_of(usual.integers({PetscBytes::mat, 1 << 30, 1 << 30, -1})),
              HasSubstr("the file ends after 0"));
}

}  // namespace
}  // namespace resolvent::testing
