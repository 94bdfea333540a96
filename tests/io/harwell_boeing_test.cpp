#include <fmt/core.h>

#include "io/reading.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

std::string boeing(std::string_view type_line, std::string_view rest, int rhs_lines = 0) {
  return fmt::format("1 A title\n 9 1 1 1 {}\n{}\n{}", rhs_lines, type_line, rest);
}

// A 2 × 1 matrix.
std::string boeing_pair(std::string_view format, std::string_view values) {
  return boeing("RRA 2 1 2", fmt::format("(2I1) (2I1) {}\n13\n12\n{}", format, values));
}

TEST(HarwellBoeing, ReadsNumbersAsTheirFormatSays) {
  for (const auto& [format, values] :
       std::vector<std::pair<const char*, const char*>>{{"(2E8.2)", "0.15E+02-.25E+00\n"},
                                                        {"(1P,2D9.2)", " 1.50D 01-2.50d-01\n"},
                                                        {"(1p2es9.2e3)", " 1.50+001-2.50-001"},
                                                        {"( 2 (1X, E7.1) )", "  1.5E+1 -2.5E-1\n"},
                                                        {"(E9.2)", " 1.50E+01\n\n-2.50E-01\n"},
                                                        {"(5F5.2)", " 15.0-0.25      7D 01\n"},
                                                        {"(2E9.1)", " 1.5E+01-2.5E-01\n"},
                                                        {"(2F4.2)", "1500 -25\n"},
                                                        {"(1P2F6.1)", " 150.0  -2.5\n"},
                                                        {"(4E8.2)", "0.15E+02-.25E+000.00E+00\n"},
                                                        {"(2E20.2)", "15.\t-.25\n"}}) {
    detail::ObjectReader reader = open_bytes(boeing_pair(format, values));
    EXPECT_EQ(next_rows(reader), (Rows<>{{15}, {-0.25}})) << format;
    EXPECT_TRUE(reader.warnings().empty()) << format;
  }
  EXPECT_EQ(rows_of(boeing_pair("(2E4.1)", fmt::format("{:72}CARD0007\n", "15.0-.25"))),
            (Rows<>{{15}, {-0.25}}));
}

TEST(HarwellBoeing, NeedsNoLastLineEndAfterAWholeExponent) {
  const std::string narrow = "  1.5000000000000000E+01 -2.5000000000000000E-01";  // As SciPy writes it.
  EXPECT_EQ(rows_of(boeing_pair("(3E25.16)", narrow)), (Rows<>{{15}, {-0.25}}));
  for (std::size_t size = 1; size < narrow.size(); ++size)
    EXPECT_THAT(refusal_of(boeing_pair("(3E25.16)", narrow.substr(0, size))),
                ::testing::ContainsRegex("the file ends|field 2 is blank"));
  EXPECT_THAT(refusal_of(boeing_pair("(2E11.2)", "  1.50E+001 -2.50E-00")), HasSubstr("it is cut off"));
}

TEST(HarwellBoeing, WarnsWhereFortranWouldReadAnotherValue) {
  detail::ObjectReader reader = open_bytes(boeing_pair("(1P2E6.2)", "     4   0.5\n"));
  EXPECT_EQ(next_rows(reader), (Rows<>{{4}, {0.5}}));
  EXPECT_THAT(reader.warnings().at(0), HasSubstr("line 7: numbers with no point or no exponent"));
}

TEST(HarwellBoeing, ImpliesNoPointInALineThatMissesItsColumns) {
  detail::ObjectReader reader = open_bytes(boeing_pair("(2F8.2)", "1.5 2\n"));
  EXPECT_EQ(next_rows(reader), (Rows<>{{1.5}, {2}}));
  EXPECT_THAT(reader.warnings().at(0), HasSubstr("line 7: numbers with no point"));
}

TEST(HarwellBoeing, WarnsOfANumberRightAfterAList) {
  detail::ObjectReader reader = open_bytes(boeing_pair("(3F4.1)", " 1.0 2.0 3.0\n"));
  EXPECT_EQ(next_rows(reader), (Rows<>{{1}, {2}}));
  EXPECT_THAT(reader.warnings().at(0), HasSubstr("line 7: \"3.0\" follows the last of the values"));
  EXPECT_THAT(refusal_of(boeing_pair("(3F4.1)", " 1.0-2.25\n")), HasSubstr("it has an extra \"5\""));
}

TEST(HarwellBoeing, DoesNotCountLeftoversInPlaceOfFieldsThatTouch) {
  EXPECT_EQ(rows_of(boeing("RRA 2 1 2", "(4I1) (4I1) (4F3.1)\n13 7\n12 7\n1.52.5   7.0\n")),
            (Rows<>{{1.5}, {2.5}}));
}

TEST(HarwellBoeing, ReadsPatternsAndIntegersUnderAnyTitle) {
  for (const std::string title : {"", "% caf\xE9", "12", "rua 1 2 3"}) {
    EXPECT_EQ(rows_of(title + "\r\n2 1 1 0\r\npsa 2 2 2 0\r\n(3I1) (2I1)\r\n133\r\n12\r\n"),
              (Rows<>{{1, 1}, {1, 0}}));
  }
  EXPECT_EQ(rows_of(boeing("iza 2 2 1 0", "(3I1)(1I1)(5I2)\n122\n2\n-7\n")), (Rows<>{{0, 7}, {-7, 0}}));
}

TEST(HarwellBoeing, GivesRightHandSidesAndGuessesButNoSolutions) {
  const std::string matrix = "(3I1) (3I1) (3F2.0) (3F2.0)\n{}\n123\n12\n1.2.\n{}";
  const auto file = [&](const char* type, const char* vectors) {
    return boeing("RUA 2 2 2", fmt::format(fmt::runtime(matrix), type, vectors), 1);
  };
  detail::ObjectReader full = open_bytes(file("FGX 2 0", "1.2.3.\n4.\n5.6.7.\n8.\n9.9.9.\n9.\n"));
  EXPECT_EQ(next_rows(full), (Rows<>{{1, 0}, {0, 2}}));
  EXPECT_EQ(next_rows(full), (Rows<>{{1, 3}, {2, 4}}));
  EXPECT_EQ(next_rows(full), (Rows<>{{5, 7}, {6, 8}}));
  EXPECT_FALSE(full.next());

  detail::ObjectReader sparse = open_bytes(file("M X 1 1", "12\n2\n5.\n9.9.\n"));
  next_rows(sparse);
  EXPECT_EQ(next_rows(sparse), (Rows<>{{0}, {5}}));
  EXPECT_FALSE(sparse.next());
}

TEST(HarwellBoeing, AssemblesElements) {
  detail::ObjectReader reader =
      open_bytes(boeing("RSE 3 2 4 6", "(3I1) (4I1) (6I1) (4I1)\nM 1\n135\n1232\n123456\n1234\n", 1));
  EXPECT_EQ(next_rows(reader), (Rows<>{{1, 2, 0}, {2, 9, 5}, {0, 5, 4}}));
  EXPECT_EQ(next_rows(reader), (Rows<>{{1}, {6}, {3}}));
  EXPECT_EQ(rows_of(boeing("RUE 2 1 2 4", "(2I1) (2I1) (4I1)\n13\n21\n1234\n")), (Rows<>{{4, 2}, {3, 1}}));
}

TEST(HarwellBoeing, RefusesWithTheLineAndTheCause) {
  const auto square = [](const char* type, const char* body) {
    return boeing(fmt::format("{} 2 2 2", type), fmt::format("(3I1) (2I1) (2I1)\n{}", body));
  };
  for (const auto& [text, message] : std::vector<std::pair<std::string, const char*>>{
           {square("RUA", "012\n01\n11\n"), "line 5: the first pointer is 0"},
           {square("RUA", "132\n12\n11\n"), "line 5: the pointer 2 is less"},
           {square("RUA", "124\n12\n11\n"), "line 5: the pointers end after 3 entries"},
           {square("RUA", "123\n01\n11\n"), "line 6: a row is 0"},
           {square("RUA", "123\n13\n11\n"), "line 6: row 3 is outside"},
           {square("RSA", "123\n21\n11\n"), "line 6: there are entries in both triangles"},
           {square("RZA", "123\n12\n11\n"), "line 7: a diagonal entry is not zero"},
           {square("RUA", "123\n12\n11\n11\n"), "line 8: more follows"},
           {square("RUA", "123\n12\n"), "line 6: the file ends after 0 of the 2 values"},
           {square("QUA", ""), "line 3: the type starts with Q"},
           {square("PSE", ""), "line 3: elements that"},
           {square("RUE", "123\n"), "line 5: the elements' sizes do not fit"},
           {boeing("RSA 2 1 0", ""), "line 3: the type declares a symmetry"},
           {boeing("RUA 9 9 999999999999", ""), "line 3: the header declares 999999999999 entries"},
           {boeing("RUA 1 1 1", "(2I1) (1I1)\n"), "line 4: there are 2 formats"},
           {boeing("RUA 1 1 1", "(2I1) (1I1) (1I1) (1I1)\n12\n", 1), "line 5: line 2 declares right-hand"},
           {boeing_pair("(2A8)", ""), "line 4: \"(2I1) (2I1) (2A8)\" is not a list of Fortran formats"},
           {boeing_pair("(9999(9999(9999(1P))))", ""), "not a list of Fortran formats"},
           {boeing_pair("(2F4.1)", " 1.5\n"), "line 7: by the header's counts and the format (2F4.1)"},
           {boeing_pair("(2F4.1)", " 1.5 2.5 3.5\n"), "it has an extra \"3.5\""},
           {boeing_pair("(2F4.1)", " 1,5 2,5\n"), "line 7: \"1,5\" is not a number: it has a comma"},
           {boeing_pair("(2F4.1)", " 1.5****\n"), "line 7: \"****\" is not a number"},
           {boeing_pair("(2F4.1)", " 1.5 NaN\n"), "line 7: a value is NaN"}}) {
    EXPECT_THAT(refusal_of(text), HasSubstr(message));
  }
}

TEST(HarwellBoeing, RefusesAFileCutAtAnyByte) {
  const std::string whole = boeing_pair("(2E9.2)", " 1.50E+01 2.50E-01");
  for (std::size_t size = whole.find("RRA") + 4; size < whole.size(); ++size)
    EXPECT_THAT(refusal_of(whole.substr(0, size)), HasSubstr("/input: line ")) << size;
}

}  // namespace
}  // namespace resolvent::testing
