// Seeded random matrices go to a file, in each format and in many spellings, and must come back to the bit.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "io/reading.hpp"
#include "resolvent/conversions.hpp"
#include "resolvent/io.hpp"

namespace resolvent::testing {
namespace {

struct RandomFile {
  std::mt19937_64 random;
  Symmetry symmetry = static_cast<Symmetry>(below(4));
  Index rows = 1 + below(9);
  Index cols = symmetry == Symmetry::general ? 1 + below(9) : rows;
  Rows<C128> a = Rows<C128>(rows, std::vector<C128>(cols));

  explicit RandomFile(int seed) : random(seed) {
    const Index sparsity = 1 + below(4);
    for_each_place([&](Index i, Index j) {
      if (below(sparsity) > 0) return;
      const C128 value{real(), i == j && symmetry == Symmetry::hermitian ? 0 : real()};
      a[i][j] = value;
      if (i == j || symmetry == Symmetry::general) return;
      a[j][i] = symmetry == Symmetry::symmetric   ? value
                : symmetry == Symmetry::hermitian ? std::conj(value)
                                                  : -value;
    });
  }

  Index below(Index count) { return static_cast<Index>(random() % count); }
  const char* one_of(const std::vector<const char*>& choices) { return choices[below(std::ssize(choices))]; }
  double real() {
    const auto digits = static_cast<double>(static_cast<Index>(random()) >> 10);
    return std::ldexp(digits, static_cast<int>(below(2) == 0 ? -50 : below(2000) - 1100));
  }

  /// Those that a file lists, by columns.
  void for_each_place(const std::function<void(Index, Index)>& visit) const {
    for (Index j = 0; j < cols; ++j) {
      const Index first = symmetry == Symmetry::general          ? 0
                          : symmetry == Symmetry::skew_symmetric ? j + 1
                                                                 : j;
      for (Index i = first; i < rows; ++i) visit(i, j);
    }
  }

  std::string spelt(double value) {
    std::string text = below(2) == 0 ? fmt::format("{:.16E}", value) : fmt::format("{:+.16E}", value);
    return text.replace(text.find('E'), 1, one_of({"E", "e", "D", "d"}));
  }

  std::string matrix_market() {
    const std::string end = one_of({"\n", "\r\n", "\r", " \n\n", "\n% \xE9\n"});
    std::vector<std::string> lines;
    for_each_place([&](Index i, Index j) {
      if (a[i][j] == 0.0) return;
      lines.push_back(fmt::format("{1}{0}{2}{0}{3}{0}{4}", one_of({" ", "\t", "   "}), i + 1, j + 1,
                                  spelt(a[i][j].real()), spelt(a[i][j].imag())));
    });
    std::shuffle(lines.begin(), lines.end(), random);
    return fmt::format("{}%%MatrixMarket matrix coordinate {} {}{}{} {} {}{}{}", one_of({"", "\xEF\xBB\xBF"}),
                       one_of({"complex", "COMPLEX"}),
                       symmetry == Symmetry::skew_symmetric ? "skew-symmetric" : to_string(symmetry), end,
                       rows, cols, lines.size(), end, fmt::join(lines, end));
  }

  std::string harwell_boeing() {
    std::vector<Index> pointers(cols + 1, 1);
    std::array<std::vector<std::string>, 3> lists;
    for_each_place([&](Index i, Index j) {
      if (a[i][j] == 0.0) return;
      std::for_each(pointers.begin() + j + 1, pointers.end(), [](Index& pointer) { ++pointer; });
      lists[1].push_back(std::to_string(i + 1));
      lists[2].insert(lists[2].end(), {spelt(a[i][j].real()), spelt(a[i][j].imag())});
    });
    for (const Index pointer : pointers) lists[0].push_back(std::to_string(pointer));

    const std::string end = one_of({"\n", "\r\n", "   \n"});
    std::string formats;
    std::string body;
    for (int k = 0; k < 3; ++k) {
      const Index width = std::array{2, 1, 24}[k] + below(2);  // So that fields often touch.
      const Index per_line = 1 + below(7);
      formats +=
          k < 2 ? fmt::format("({}I{}) ", per_line, width) : fmt::format("(1P,{}E{}.16)", per_line, width);
      for (Index n = 1; n <= std::ssize(lists[k]); ++n) {
        body += fmt::format("{:>{}}{}", lists[k][n - 1], width,
                            n % per_line == 0 || n == std::ssize(lists[k]) ? end : "");
      }
    }
    return fmt::format("title{0}3 1 1 1{0}C{1}A {2} {3} {4} 0{0}{5}{0}{6}", end,
                       "USZH"[static_cast<int>(symmetry)], rows, cols, lists[1].size(), formats, body);
  }
};

TEST(RoundTrip, EverySpellingReadsAsTheSameMatrix) {
  for (int seed = 0; seed < 200; ++seed) {
    RandomFile file(seed);
    ASSERT_EQ(rows_of<C128>(file.matrix_market()), file.a) << "seed " << seed;
    ASSERT_EQ(rows_of<C128>(file.harwell_boeing()), file.a) << "seed " << seed;
  }
}

TEST(RoundTrip, EveryWayOfWritingReadsBack) {
  const ScratchFolder folder;
  const Context context = Context::cpu(1);
  for (int seed = 0; seed < 60; ++seed) {
    RandomFile file(seed);
    const auto matrix = read_sparse<C128>(context, folder.put("in", file.matrix_market()));
    const std::string path = folder.path(file.one_of({"a.mtx", "a.mtx.gz", "a.petsc"}));
    const WriteOptions options = path.ends_with("petsc") ? WriteOptions{.wide_indices = file.below(2) == 0}
                                                         : WriteOptions{file.symmetry};
    file.below(2) == 0 ? write(path, matrix, options) : write(path, to_dense(matrix), options);
    detail::ObjectReader reader(path, {});
    ASSERT_EQ(next_rows<C128>(reader), file.a) << "seed " << seed;
  }
}

// Any other exception fails the test, as does a fault that the sanitizers see.
TEST(RoundTrip, ADamagedFileIsReadWithinItsSizeOrRefusedByLine) {
  for (int seed = 0; seed < 400; ++seed) {
    RandomFile file(seed);
    std::string text = seed % 2 == 0 ? file.matrix_market() : file.harwell_boeing();
    const Index place = file.below(std::ssize(text));
    const Index length = file.below(3);
    text.replace(place, length, file.one_of({"", "0", "9", "-", " ", "\n", ",", "(", "\xFF"}));
    EXPECT_THAT(file_error_of([&] { rows_of<C128>(text); }),
                ::testing::AnyOf("no error", ::testing::HasSubstr("/input: line ")))
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace resolvent::testing
