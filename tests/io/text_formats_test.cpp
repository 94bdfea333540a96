#include <fmt/core.h>

#include "io/reading.hpp"

namespace resolvent::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string market(const std::string& kind, const std::string& body) {
  return "%%MatrixMarket " + kind + "\n" + body;
}

std::string general(const std::string& body) { return market("matrix coordinate real general", body); }

TEST(MatrixMarket, ReadsEachField) {
  EXPECT_EQ(rows_of(general("2 3 3\n2 3 1.5\n1 1 -2\n2 3 1\n")), (Rows<>{{-2, 0, 0}, {0, 0, 2.5}}));
  EXPECT_EQ(rows_of(market("matrix coordinate integer general", "1 2 2\n1 1 7\n1 2 3.0\n")),
            (Rows<>{{7, 3}}));
  EXPECT_EQ(rows_of(market("matrix coordinate pattern general", "1 2 1\n1 2\n")), (Rows<>{{0, 1}}));
  EXPECT_EQ(rows_of<C128>(market("matrix coordinate complex general", "1 1 1\n1 1 2 -3\n")),
            (Rows<C128>{{C128(2, -3)}}));
  EXPECT_EQ(rows_of<C128>(general("1 1 1\n1 1 2\n")), (Rows<C128>{{C128(2, 0)}}));
}

TEST(MatrixMarket, MirrorsEitherTriangleAndCountsTheDiagonalOnce) {
  for (const std::string entry : {"2 1 5\n", "1 2 5\n"}) {
    EXPECT_EQ(rows_of(market("matrix coordinate real symmetric", "2 2 2\n1 1 3\n" + entry)),
              (Rows<>{{3, 5}, {5, 0}}));
  }
  EXPECT_EQ(rows_of(market("matrix coordinate real skew-symmetric", "2 2 1\n2 1 5\n")),
            (Rows<>{{0, -5}, {5, 0}}));
  EXPECT_EQ(rows_of<C128>(market("matrix coordinate complex hermitian", "2 2 1\n2 1 5 1\n")),
            (Rows<C128>{{0, C128(5, -1)}, {C128(5, 1), 0}}));
}

TEST(MatrixMarket, ReadsArraysByColumns) {
  EXPECT_EQ(rows_of(market("matrix array real general", "2 2\n1\n2\n3\n4\n")), (Rows<>{{1, 3}, {2, 4}}));
  EXPECT_EQ(rows_of(market("matrix array real symmetric", "2 2\n1\n2\n3\n")), (Rows<>{{1, 2}, {2, 3}}));
  EXPECT_EQ(rows_of(market("matrix array real skew-symmetric", "3 3\n1\n2\n3\n")),
            (Rows<>{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}}));
  EXPECT_EQ(rows_of<C128>(market("matrix array complex hermitian", "2 2\n1 0\n2 3\n4 0\n")),
            (Rows<C128>{{1, C128(2, -3)}, {C128(2, 3), 4}}));
}

TEST(MatrixMarket, ReadsVectorsAndEmptyMatrices) {
  EXPECT_EQ(rows_of(market("vector array real general", "2\n5\n6\n")), (Rows<>{{5}, {6}}));
  EXPECT_EQ(rows_of(market("vector coordinate real general", "3 1\n2 6\n")), (Rows<>{{0}, {6}, {0}}));
  EXPECT_EQ(rows_of(general("0 0 0\n")), Rows<>{});
}

TEST(MatrixMarket, SpellingChangesNothing) {
  for (const std::string& text : {
           "\xEF\xBB\xBF" + general("1 2 2\n1 1 1.5\n1 2 -20\n"),
           std::string("%%MatrixMarket matrix coordinate real general\r\n1 2 2\r\n1 1 1.5\r\n1 2 -20\r\n"),
           std::string("%%MatrixMarket matrix coordinate real general\r1 2 2\r1 1 1.5\r1 2 -20\r"),
           std::string("\n %MATRIXMARKET\tMatrix  COORDINATE Real GENERAL \n\t1\t2 2\n 1\t1\t1.5\t\n1 2 -20"),
           "% above\n" +
               general("% caf\xC3\xA9 caf\xE9\n\n1 2 2\n\n1 1 1.5 % beside\n% between\n1 2 -20\n\n"),
           general("%" + std::string(100'000, '-') + "\n1 2 2\n1 1 0.15D+01\n1 2 -2.d1\n"),
           general("1.0 2.0 2\n+1 1.000e+00 +1.5\n01 2.0 -.2E+002\n"),
       }) {
    EXPECT_EQ(rows_of(text), (Rows<>{{1.5, -20}})) << text.substr(0, 200);
  }
}

TEST(MatrixMarket, RoundsTinyValues) {
  EXPECT_EQ(rows_of(general("1 2 2\n1 1 1e-400\n1 2 5e-324\n")), (Rows<>{{0, 5e-324}}));
}

TEST(MatrixMarket, WarnsOfValuesInAPatternFile) {
  detail::ObjectReader reader = open_bytes(market("matrix coordinate pattern general", "1 1 1\n1 1 7\n"));
  EXPECT_EQ(next_rows(reader), Rows<>{{1}});
  EXPECT_THAT(reader.warnings(), ElementsAre(HasSubstr("values listed were ignored")));
}

TEST(MatrixMarket, TakesSeveralValuesOnALineOfAnArray) {
  EXPECT_EQ(rows_of(market("matrix array real general", "3 2\n1 2 3\n4\n5 6\n")),
            (Rows<>{{1, 4}, {2, 5}, {3, 6}}));
  EXPECT_EQ(rows_of<C128>(market("matrix array complex general", "2 1\n1 2 3 4\n")),
            (Rows<C128>{{C128(1, 2)}, {C128(3, 4)}}));
  detail::ObjectReader typed = open_bytes(market("matrix array real general", "2 2\n1 2\n3 4\n"));
  EXPECT_EQ(next_rows(typed), (Rows<>{{1, 3}, {2, 4}}));
  EXPECT_THAT(typed.warnings(), ElementsAre(HasSubstr("column after column")));
  expect_refusals({
      {market("matrix array real general", "2 1\n1 0\n2 0\n"), "line 4: more entries follow than the 2"},
      {market("matrix array real general", "2 1\n1\n#N/A\n2\n"), "line 4: \"#N/A\" is a spreadsheet's error"},
      {"title\n" + market("matrix array real general", "1 2\n3 4\n"), "line 1: only comments"},
  });
}

TEST(MatrixMarket, TellsWhetherItHasComments) {
  const auto has_comments = [](const std::string& text) {
    detail::ObjectReader reader = open_bytes(text);
    reader.read<double>(1);
    return reader.has_other_content();
  };
  EXPECT_FALSE(has_comments(general("%\n1 1 1\n1 1 2\n")));
  for (const char* body :
       {"% a\n1 1 1\n1 1 2\n", "1 1 1 # a\n1 1 2\n", "1 1 1\n1 1 2 % a\n", "1 1 1\n1 1 2\n% a"})
    EXPECT_TRUE(has_comments(general(body))) << body;
}

TEST(MatrixMarket, RefusesBadHeaders) {
  expect_refusals({
      {"", "the file is empty"},
      {"<html>\n", "line 1: the format is not recognised: the file starts with \"<html>\""},
      {"\xFF\xFE%", R"(line 1: the format is not recognised: the file starts with "\xff\xfe%")"},
      {"2 2 1\n1 1 1\n", "line 1: the banner is missing"},
      {market("matrix coordinate real lower", ""), "line 1: the banner has \"lower\" where it needs one of"},
      {market("matrix coordinate real", ""), "line 1: the banner has nothing where it needs one of: general"},
      {market("matrix coordinate real general more", ""), "line 1: the banner has an extra \"more\""},
      {market("matrix array pattern general", ""), "line 1: the banner says array and pattern"},
      {market("matrix array real symmetric", "2 3\n"), "line 2: the banner declares a symmetry, but 2 x 3"},
      {general("% only this\n"), "line 2: the file ends before the size line"},
      {general("2 2\n"), "line 2: the size line should give the rows, the columns, the entries"},
      {general("2 2 1 1\n"), "line 2: the size line should give"},
      {general("2 -2 1\n"), "line 2: the size 2 x -2 is negative"},
      {general("2 2 -1\n"), "line 2: the number of entries is negative"},
  });
}

TEST(MatrixMarket, RefusesHugeClaimsWithoutAllocatingForThem) {
  expect_refusals({
      {general("1000000000000 1 0\n"), "line 2: the size 1000000000000 x 1 exceeds the limit"},
      {general("99999999999999999999 1 0\n"), "line 2: \"99999999999999999999\" is too large"},
      {general("2000000000 2000000000 1\n1 1 1\n"), "line 2: the size 2000000000 x 2000000000 is too large"},
      {general("9 9 999999999999999999\n1 1 1\n"),
       "line 2: the header declares 999999999999999999 entries, but a file of 75 bytes is too short"},
      {market("matrix array real general", "2000000000 2000000000\n1\n"), "line 2: the header declares 4000"},
  });
}

TEST(MatrixMarket, RefusesBadEntries) {
  expect_refusals({
      {general("2 2 1\n0 1 1\n"), "line 3: the row is 0, but Matrix Market indices start at 1"},
      {general("2 2 1\r\n\r\n1 3 1\r\n"), "line 4: column 3 is outside the 2 columns"},
      {general("2 2 1\n-1 1 1\n"), "line 3: row -1 is outside"},
      {general("2 2 1\n1.5 1 1\n"), "line 3: \"1.5\" is not a whole number"},
      {general("2 2 1\n1 1 10,5\n"), "line 3: \"10,5\" is not a number: it has a comma"},
      {general("2 2 1\n1 1 1.5e\n"), "line 3: \"1.5e\" is not a number"},
      {general("2 2 1\n1 1 +-1\n"), "line 3: \"+-1\" is not a number"},
      {general("2 2 1\n1 1 NaN\n"), "line 3: a value is NaN"},
      {general("2 2 1\n1 1 -inf\n"), "line 3: a value is infinite"},
      {general("2 2 1\n1 1 1e999\n"), "line 3: \"1e999\" is beyond the range"},
      {general("2 2 2\n1 1 1\n2 2"), "line 4: the entry is incomplete"},
      {general("2 2 1\n1 1 1 0.5\n"), "line 3: there is an extra \"0.5\""},
      {general("2 2 1\n1 1 1\n2 2 1\n"), "line 4: more entries follow than the 1"},
      {general("2 2 2\n1 1 1\n"), "line 3: the file ends after 1 of the 2 entries"},
      {market("matrix coordinate real symmetric", "2 2 2\n2 1 1\n1 2 1\n"),
       "line 4: there are entries in both"},
      {market("matrix coordinate real skew-symmetric", "2 2 1\n1 1 1\n"),
       "line 3: a diagonal entry is not zero"},
      {market("matrix coordinate complex general", "1 1 1\n1 1 1 1\n"), "the values are complex"},
  });
  EXPECT_THAT(refusal_of<float>(general("1 1 1\n1 1 1e39\n")),
              HasSubstr("line 3: the value 1e+39 overflows"));
}

// Enough lines for many blocks.
constexpr int many = 100'000;

std::string first_column(std::string_view line_end) {
  std::string lines;
  for (int i = 1; i <= many; ++i) lines += fmt::format("{0} 1 {0}.5{1}", i, line_end);
  return lines;
}

TEST(MatrixMarket, KeepsFileOrderOnAnyNumberOfThreads) {
  const std::string text = general(fmt::format("{0} 1 {0}\n", many) + first_column("\n"));
  for (const int threads : {1, 2, 7}) {
    const auto entries = std::get<detail::TripletArrays<double>>(open_bytes(text).read<double>(threads));
    ASSERT_EQ(entries.values.size(), many);
    for (int i = 0; i < many; ++i) ASSERT_TRUE(entries.rows[i] == i && entries.values[i] == i + 1.5) << i;
  }
}

TEST(MatrixMarket, NamesTheFirstBadLineOfALongFile) {
  const auto sizes = [](int entries) { return fmt::format("{0} {0} {1}\n", many, entries); };
  for (const std::string_view line_end : {"\n", "\r\n", "\r"}) {
    const std::string lines = first_column(line_end);
    expect_refusals({
        {general(fmt::format("{0}{1}1 1 x\n{1}1 1 y\n", sizes(3 * many), lines)), "line 100003: \"x\""},
        {general(sizes(many / 2) + lines), "line 50003: more entries follow"},
        {market("matrix coordinate real symmetric",
                sizes(2 * many) + "1 2 1\n" + std::string(3 * many, '\n') + lines),
         "line 300005: there are entries in both"},
    });
  }
}

}  // namespace
}  // namespace resolvent::testing
