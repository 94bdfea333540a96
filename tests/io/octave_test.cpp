#include "io/reading.hpp"
#include "io/unpicked_variables.hpp"

namespace resolvent::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string octave(const std::string& name, const std::string& type, const std::string& body) {
  return "# name: " + name + "\n# type: " + type + "\n" + body + "\n\n";
}

std::string octave_matrix(const std::string& name) {
  return octave(name, "sparse matrix", "# nnz: 3\n# rows: 2\n# columns: 2\n1 1 1\n1 2 2\n2 2 4\n");
}

std::string octave_vector(const std::string& name, const std::string& values = " 7\n 12\n") {
  return octave(name, "matrix", "# rows: 2\n# columns: 1\n" + values);
}

TEST(Octave, ReadsEachKindOfMatrix) {
  EXPECT_EQ(rows_of("# Created by Octave\n" + octave_matrix("K")), (Rows<>{{1, 2}, {0, 4}}));
  EXPECT_EQ(rows_of(octave("a", "global matrix", "# rows: 2\n# columns: 2\n 1 2\n 3 4\n")),
            (Rows<>{{1, 2}, {3, 4}}));
  EXPECT_EQ(rows_of(octave("a", "int32 matrix", "# ndims: 2\n 2 2\n  1\n  2\n  3\n  4\n")),
            (Rows<>{{1, 3}, {2, 4}}));
  EXPECT_EQ(rows_of(octave("a", "diagonal matrix", "# rows: 2\n# columns: 2\n5\n6\n")),
            (Rows<>{{5, 0}, {0, 6}}));
  EXPECT_EQ(rows_of(octave("a", "double_range", "# base, limit, increment\n1 6 2\n")), (Rows<>{{1, 3, 5}}));
  EXPECT_EQ(
      rows_of<C128>(octave("a", "sparse complex matrix", "# nnz: 1\n# rows: 1\n# columns: 2\n1 2 (3,-4)\n")),
      (Rows<C128>{{0, C128(3, -4)}}));
}

TEST(Octave, NamesTheBadLine) {
  const std::string header = "# nnz: 2\n# rows: 2\n# columns: 2\n";
  expect_refusals({
      {octave("A", "sparse matrix", header + "1 1 1\n3 1 1\n"), "line 7: row 3 is not within 1 to 2"},
      {octave("A", "sparse matrix", header + "1 1 1"), "line 7: the variable ends with fewer numbers"},
      {octave_vector("b", "1\n2\n3\n"), "line 7: more numbers follow"},
      {octave("A", "matrix", "# columns: 1\n"), "line 3: Octave's format needs \"# rows:\""},
      {octave_vector("b", "1\nNA\n"), "b: row 2, column 1 (counting from 1): a value is NaN"},
  });
}

TEST(Variables, GiveTheMatrixAndThenItsRightHandSide) {
  const ScratchFolder folder;
  const std::string clutter =
      octave("n", "scalar", "2\n") + octave("note", "string", "# elements: 1\n# length: 2\nhi\n");
  const std::string problem = octave("Problem", "scalar struct", "# ndims: 2\n 1 1\n# length: 3\n") +
                              octave_matrix("A") + octave("notes", "cell", "# rows: 1\n# columns: 1\n") +
                              octave_vector("<cell-element>") + octave_vector("b");
  for (const std::string& text :
       {octave_vector("x", "1\nNaN\n") + octave_vector("b") + clutter + octave_matrix("A"),
        octave_vector("f") + octave_matrix("K"), problem + clutter}) {
    EXPECT_THAT(objects_in(folder.put("system", text)),
                ElementsAre(Rows<>{{1, 2}, {0, 4}}, Rows<>{{7}, {12}}))
        << text;
  }
  detail::ObjectReader guessing = open_bytes(octave_vector("f") + octave_matrix("K"));
  next_rows(guessing);
  EXPECT_THAT(guessing.warnings(), ::testing::IsEmpty());
  next_rows(guessing);
  EXPECT_THAT(guessing.warnings(), ElementsAre(HasSubstr("f is taken as the right-hand side")));
  EXPECT_THAT(open_bytes(octave_matrix("A") + octave_matrix("B") + octave_vector("b")).warnings(),
              ElementsAre(HasSubstr("passed over: B (2 x 2)")));
}

TEST(Variables, MustBeNamedWhereTheChoiceIsAGuess) {
  const ScratchFolder folder;
  const std::string path = folder.put("model", octave_matrix("K") + octave_matrix("M") + octave_vector("f"));
  const auto refusal = [](const std::string& name) { return file_error_of([&] { objects_in(name); }); };
  EXPECT_THAT(
      refusal(path),
      HasSubstr("any of K (2 x 2), M (2 x 2) could be the one to read; name one, as in " + path + ":K"));
  EXPECT_THAT(objects_in(path + ":f"), ElementsAre(Rows<>{{7}, {12}}));
  EXPECT_THAT(detail::right_hand_sides_beside(path + ":K", 2), ElementsAre(path + ":f"));
  EXPECT_THAT(detail::right_hand_sides_beside(path + ":K", 3), ::testing::IsEmpty());
  EXPECT_THAT(refusal(path + ":g"),
              HasSubstr("there is no variable g; the file holds K (2 x 2), M (2 x 2), f (2 x 1)"));
  EXPECT_THAT(refusal(folder.put("two", octave_matrix("K") + octave_vector("f") + octave_vector("u"))),
              HasSubstr("could be the right-hand side"));
  EXPECT_THAT(refusal(folder.put("list", "1\n") + ":b"), HasSubstr("this format has no names"));
  EXPECT_THAT(objects_in(folder.put("model:f", "5\n")), ElementsAre(Rows<>{{5}}));
}

}  // namespace
}  // namespace resolvent::testing
