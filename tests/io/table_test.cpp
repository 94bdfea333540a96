#include <fmt/core.h>

#include "io/reading.hpp"

namespace resolvent::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

void expect_tables(const Rows<>& expected, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    SCOPED_TRACE(text);
    detail::ObjectReader reader = open_bytes(text);
    EXPECT_EQ(next_rows(reader), expected);
    EXPECT_THAT(reader.warnings(), ::testing::IsEmpty());
  }
}

void expect_table_warning(const std::string& text, const Rows<>& expected, const std::string& warning) {
  detail::ObjectReader reader = open_bytes(text);
  EXPECT_EQ(next_rows(reader), expected) << text;
  EXPECT_THAT(reader.warnings(), ElementsAre(HasSubstr(warning))) << text;
}

TEST(Table, SeparatorsHeadersAndIndicesChangeNothing) {
  expect_tables(
      {{1.5, -2}, {0.25, 4}, {5, 6e3}},
      {"1.5 -2\n0.25 4\n5 6e3", "# a b\n\t1.5\t\t-2 \r\n\r\n .25 +4 % note\r\n5 6D3\r\n",
       "1.5,-2\n0.25,4\n5,6000\n", "\uFEFF1.5, -2\r0.25, 4 # note\r5, 6000\r", "1,5;-2\n0,25;4\n5;6,0E+03\n",
       "1,5\t\u22122\n0,25\t4\n5\t6000,0\n",
       "\"case 1\",\"case, 2\"\n\"1,5\",\"-2\"\n\"0,25\",\"4\"\n\"5\",\"6000\"\n",
       "sep=;\nLoads of 2024;\nRows;3\n;\ncase 1;case 2\nkN;kN\n1,5;-2\n0,25;4\n5;6000\n;\n;\n",
       "Loads\n\nu v\n1.5 -2\n0.25 4\n5 6000\n", ",1.5,-2,\n,0.25,4,\n,5,6000,\n",
       ",0,1\n0,1.5,-2.0\n1,0.25,4.0\n2,5.0,6000.0\n", "\t0\t1\n0\t1.5\t-2.0\n1\t0.25\t4.0\n2\t5.0\t6000.0\n",
       "Loads,,\n,u,v\nleft end,1.5,-2\nmiddle,0.25,4\nright end,5,6000\n",
       "\"\",\"V1\",\"V2\"\n\"1\",1.5,-2\n\"2\",0.25,4\n\"3\",5,6000\n",
       "node,u,v\n1,1.5,-2\n2,0.25,4\n3,5,6000\n"});
}

TEST(Table, OneRowOrOneColumnIsAVector) {
  expect_tables({{1}, {-2.5}, {3}},
                {"# b\n1\n-2.5\n\n+3", "1 -2.5 3\n", "1,-2.5,3\n", "1;-2,5;3", "load\n1\n-2.5\n3\n",
                 "Title\n\"\"\nload\n1\n-2.5\n3\n", "#note\n1\n#####\n# part 2\n-2.5\n#TODO\n3\n",
                 "index value\n0 1\n1 -2.5\n2 3\n", ",0\n0,1\n1,-2.5\n2,3\n"});
}

TEST(Table, ReadsComplexNumbers) {
  for (const char* text :
       {" (1.0e+00+2.0e-01j)  (0.0e+00-3.0e+00j)\n (4.0e+00+0.0e+00j)  (-5.0e+00+-6.0e+00j)\n",
        ",0,1\n0,(1+0.2j),-3j\n1,(4+0j),(-5-6j)\n", "1+0.2i,0-3i\n4,-5-6i\n",
        "1 + 0.2i,0 - 3i\n4 + 0i,-5 - 6i\n"}) {
    EXPECT_EQ(rows_of<C128>(text), (Rows<C128>{{C128(1, 0.2), C128(0, -3)}, {4, C128(-5, -6)}})) << text;
  }
  EXPECT_EQ(rows_of<C128>("1\n2j\n3\n"), (Rows<C128>{{1}, {C128(0, 2)}, {3}}));
}

TEST(Table, TellsDecimalCommasFromSeparatorsOrRefuses) {
  for (const char* text : {"load\n7,5\n3,25\n", "\"7,5\"\n\"3,25\"\n"})
    expect_table_warning(text, {{7.5}, {3.25}}, "is read with a decimal comma");
  expect_table_warning("7\n3,25\n", {{7}, {3.25}}, "line 2: \"3,25\" is read with a decimal comma");
  expect_table_warning("7,5\n3,05\n", {{7.5}, {3.05}}, "is read with a decimal comma");
  expect_tables({{7, 5}, {3, -25}}, {"7,5\n3,-25\n", "u,v\n7,5\n3,-25\n"});
  expect_tables({{7, 5}, {3, 25}}, {"u,v\n7,5\n3,25\n", "7, 5\n3, 25\n"});
  expect_refusals({
      {"7,5\n3,25\n",
       "line 1: \"7,5\" could be two columns, or one number with a decimal comma; add a header"},
      {"5\t1,234\n7\t12,500\n", "line 1: \"1,234\" could have a decimal comma, or a comma between thousands"},
      {"1,5;2\n1.234;3\n", "line 2: \"1,5\" has a comma and \"1.234\" a point"},
      {"u;v\n1.234,5;2\n", "line 2: \"1.234,5\" is not a number: leave out marks between thousands"},
  });
}

TEST(Table, NeverDropsABadCellAsACommentOrAHeader) {
  for (const std::string cell : {"#N/A", "#DIV/0!", "#VALUE!", "#NAME?", "#WERT!", "#NV"}) {
    const std::string message = "\"" + cell + "\" is a spreadsheet's error";
    expect_refusals({{cell + "\n1\n2\n", "line 1: " + message},
                     {"1\n" + cell + "\n2\n", "line 2: " + message},
                     {"1\n2\n" + cell, "line 3: " + message},
                     {fmt::format("1 {0}\n2 {0}\n", cell), "line 1: " + message},
                     {"u,v\n" + cell + ",1.5\n2,3\n", "line 2: " + message}});
  }
  expect_refusals({
      {"1 2\n3\n", "line 2: the row is incomplete: each line should have 2 values"},
      {"1\n2 3\n", "line 2: there is an extra \"3\""},
      {"1.5,2.5\n3.5\n", "line 1: \"1.5,2.5\" is not a number"},
      {"nan\n1\n", "line 1: a value is NaN"},
      {"NA\n1\n", "line 1: \"NA\" is not a number"},
      {"load\n\uFF15\n1\n", "line 2: \"\\xef\\xbc\\x95\" is not a number"},
      {"load\n\"\"\n1\n", "line 2: a cell is empty"},
      {"u,v\n1.5,\n2,3\n", "line 2: a cell is empty"},
      {",1.5,2\n", "line 1: a cell is empty"},
      {"u,v\nsome,1.5\n2,3\n", "line 2: \"some\" is not a number"},
      {"1\n(3.86)\n", "line 2: \"(3.86)\" is not a number"},
      {"1\n2\nTotal\n", "line 3: \"Total\" is not a number"},
  });
  expect_table_warning("5.49x\n1\n2\n", {{1}, {2}}, "line 1: this line is read as a header");
  expect_table_warning("1;2\n;\n3;4\n", {{1, 2}, {3, 4}}, "line 2: rows of empty cells are passed over");
}

TEST(Table, AdvisesOnACommentedHeaderAndAnOldMatFile) {
  EXPECT_THAT(refusal_of("# index value\n0 1.5\n1 2.5\n2 3.5\n"), HasSubstr("np.savetxt comments=\"\""));
  const std::string header("\0\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\2\0\0\0A\0", 22);
  EXPECT_THAT(refusal_of(header + std::string(8, '\0')), HasSubstr("version 4; save it with -v7"));
}

TEST(Table, ATitleMayHoldANumber) {
  expect_tables({{1.5}, {-2}},
                {"Load case 1\n1.5\n-2\n", "Case 12\nkN\n1.5\n-2\n", "Step 1 of 2\n1.5\n-2\n"});
  expect_tables({{1.5, 2}, {3, 4}}, {"Load case 1\n1.5 2\n3 4\n", "case 1 case 2\n1.5 2\n3 4\n"});
  expect_tables({{1.5, 2, 3}, {4, 5, 6}}, {"Load case 1\n1.5 2 3\n4 5 6\n"});
  expect_table_warning("Load at time 0.5\n1.5\n-2\n", {{1.5}, {-2}}, "line 1: this line is read as a header");
  expect_refusals({{"5 kN\n6\n", "line 1: \"kN\" is not a number"},
                   {"b = 1.5\n6\n", "line 1: \"b\" is not a number"},
                   {"some 1\n2 3\n", "line 1: \"some\" is not a number"}});
}

TEST(Table, IsNoMatrixMarketBodyUnlessItsIndicesFit) {
  expect_tables({{4, 1, 2}, {1, 5, 1}, {2, 1, 6}}, {"4 1 2\n1 5 1\n2 1 6\n"});
  expect_tables({{4, 1, 1}, {0.5, 5, 1}}, {"4 1 1\n0.5 5 1\n"});
  expect_refusals({{"2 2 2\n1 1 5\n2 2 6\n", "line 1: the banner is missing"},
                   {"2 2 3\n0 0 5\n0 1 1\n1 1 6\n", "line 1: the banner is missing"}});
}

TEST(Table, NeverTakesAnIndexInAnotherOrderForValuesInSilence) {
  const std::string unordered =
      " is named as an index, but does not count the rows in order from 0 or 1; put";
  expect_refusals({
      {"node,load\n2,5.5\n1,6.5\n3,7.5\n", "line 2: the column \"node\"" + unordered},
      {"id,load\n101,5.5\n102,6.5\n103,7.5\n", "line 2: the column \"id\"" + unordered},
      {"Node ID,u,v\n10,5,1\n30,6,1\n30,7,1\n", "line 2: the column \"Node ID\"" + unordered},
      {"2 5.5\n1 6.5\n3 7.5\n", "line 1: the first column numbers the rows, but not in order"},
      {"101 5\n102 6\n103 7\n", "line 1: the first column numbers the rows, but not in order"},
  });
  expect_tables({{5.5}, {6.5}}, {"node_id,load\n1,5.5\n2,6.5\n"});
  expect_tables({{0.5, 5}, {2, 6}}, {"i,v\n0.5,5\n2,6\n"});
  expect_table_warning("u v\n2 5\n1 6\n3 7\n", {{2, 5}, {1, 6}, {3, 7}}, "if it is an index");
  expect_table_warning("10 5.5\n30 6\n20 7\n", {{10, 5.5}, {30, 6}, {20, 7}}, "if it is an index");
}

TEST(Table, AnUnnamedIndexMustCountTheRows) {
  const std::string message =
      "line 2: the first column is an index with no name, but does not count the rows";
  expect_refusals({{",f\n2,3.5\n0,1.5\n1,2.5\n", message},
                   {",f\n0,3.5\n2,1.5\n", message},
                   {"\"x\"\n\"2\" 1.5\n\"1\" 2.5\n", message},
                   {",,f\n0,0,1.5\n0,1,2.5\n1,0,3.5\n",
                    "line 1: the first columns have no names, like the levels of a pandas MultiIndex"}});
  expect_tables({{1.5, 2}, {2.5, 3}},
                {"\"V1\" \"V2\"\n\"1\" 1.5 2\n\"2\" 2.5 3\n", "\"u\",\"v\"\n\"a\",1.5,2\n\"b\",2.5,3\n"});
  expect_tables({{1.5}, {2.5}}, {"\"x\"\n\"1\" 1.5\n\"2\" 2.5\n"});
}

TEST(Table, RefusesMarksThatStandInForAValue) {
  const std::string hashes = ": \"###\" stands for a number that was too wide";
  expect_refusals({{"Err:502\n2.5\n3.5\n", "line 1: \"Err:502\" is not a number"},
                   {"********\n2.5\n3.5\n", "line 1: \"********\" is not a number"},
                   {"f\n********\n2.5\n", "line 2: \"********\" is not a number"},
                   {"1.5\n########\n3.5\n", "line 2" + hashes},
                   {"########\n3.5\n", "line 1" + hashes},
                   {"1.5\n###\n", "line 2" + hashes},
                   {"1.5,2\n####,3\n3.5,4\n", "line 2" + hashes}});
  expect_tables({{1.5}, {2.5}}, {"########\n# Loads\n########\n1.5\n2.5\n", "### Loads ###\n1.5\n2.5\n",
                                 "********\nLoads\n********\n1.5\n2.5\n", "*** Loads ***\n1.5\n2.5\n"});
  expect_tables({{1.5, 2}, {3, 4}}, {"1.5 2\n########\n3 4\n"});
}

TEST(Table, RefusesMarksThatCouldBeDecimalOrNot) {
  expect_refusals({{"Kraft, N\n5,49\n3,2\n7,1\n",
                    "line 1: \"Kraft, N\" could name two columns, or one with decimal commas; for one"},
                   {"Fx;Fy\n1.234;10\n2.500;20\n750;30\n",
                    "line 2: \"1.234\" could have a decimal point, or a point between thousands"}});
  expect_table_warning("\"Kraft, N\"\n5,49\n3,2\n", {{5.49}, {3.2}}, "is read with a decimal comma");
  expect_tables({{5, 49}, {3, 2}}, {"u, v\n5, 49\n3, 2\n"});
  expect_tables({{1.234, 10}, {2.5, 20}}, {"1.234;10\n2.5;20\n", "1.234,10\n2.500,20\n"});
}

TEST(Table, RefusesWhatCouldBeIndices) {
  expect_refusals({
      {"1 1 4.5\n2 1 -1\n1 2 3\n2 2 4\n", "line 1: these look like triplets of row, column and value"},
      {"row,col,value\n0,0,4.5\n1,0,-1\n1,1,3\n", "line 2: these look like triplets"},
      {"1 1 5\n2 2 5\n3 3 5\n", "line 1: these look like triplets"},
      {"1 5.5\n2 6.5\n3 7.5\n",
       "line 1: the first column counts the rows, so it could be an index or values"},
      {"0,1\n2.5,3.5\n4.5,5.5\n", "line 1: this line could be values, or pandas' names"},
      {"0,1,2\n4,-1,0\n-1,4,-1\n0,-1,4\n", "line 1: this line could be values, or pandas' names"},
      {"0,1\n2,3.5\n4,5.5\n", "line 1: this line could be values, or pandas' names"},
  });
  expect_tables({{1, 1, 4.5}, {2, 1, -1}, {1, 2, 3}, {2, 2, 4}}, {"x y z\n1 1 4.5\n2 1 -1\n1 2 3\n2 2 4\n"});
  expect_tables({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {"1 0 0\n0 1 0\n0 0 1\n"});
  expect_tables({{2, 1, 0}, {1, 2, 1}, {0, 1, 2}}, {"2 1 0\n1 2 1\n0 1 2\n"});
  expect_tables({{5.5}, {6.5}}, {",3\n0,5.5\n1,6.5\n"});
  expect_table_warning("0\n5.5\n6.5\n", {{0}, {5.5}, {6.5}}, "or pandas' names");
  expect_table_warning("t y\n1 5.5\n2 6.5\n3 7.5\n", {{1, 5.5}, {2, 6.5}, {3, 7.5}}, "is read as values");
}

}  // namespace
}  // namespace resolvent::testing
