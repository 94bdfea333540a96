#include "io/reading.hpp"
#include "resolvent/io.hpp"
#include "support/devices.hpp"
#include "support/petsc_bytes.hpp"
#include "support/scalars.hpp"

namespace resolvent::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

template <class T>
class FileContainers : public ::testing::Test {};
TYPED_TEST_SUITE(FileContainers, Scalars);

TYPED_TEST(FileContainers, ComeBackAsTheyWereWritten) {
  using T = TypeParam;
  const ScratchFolder folder;
  const std::string path = folder.path("object.mtx");
  const std::vector<T> values = random_values<T>(3, 1);
  on_every_device([&](const Context& context) {
    write(path, SparseMatrix<T>::from_csr(context, 2, 3, std::vector{0, 2, 3}, std::vector{0, 2, 1}, values));
    const SparseMatrix<T> sparse = read_sparse<T>(context, path);
    EXPECT_EQ(sparse.row_offsets().to_host(), (std::vector<Index>{0, 2, 3}));
    EXPECT_EQ(sparse.columns().to_host(), (std::vector{0, 2, 1}));
    EXPECT_EQ(sparse.values().to_host(), values);

    write(path, read_dense<T>(context, path));
    EXPECT_EQ(read_dense<T>(context, path).column(2).to_host(), (std::vector{values[1], T{}}));
    EXPECT_EQ(read_sparse<T>(context, path).values().to_host(), values);

    write(path, sparse.values());
    EXPECT_EQ(read_vector<T>(context, path).to_host(), values);
  });
}

TEST(FileReader, ReadsAMatrixAndTheVectorThatFollowsIt) {
  const ScratchFolder folder;
  const Context context = Context::cpu();
  const std::string path = folder.put("system", PetscBytes{}.triangle({1, 2, 3}) + PetscBytes{}.pair({4, 5}));
  FileReader file(path);
  EXPECT_EQ(file.objects_left().at(1).cols, 1);
  EXPECT_FALSE(file.has_other_content());
  EXPECT_THAT(file_error_of([&] { file.read_vector<double>(context); }), HasSubstr("this is a 2 x 2 matrix"));
  EXPECT_THAT(file.read_sparse<double>(context).values().to_host(), ElementsAre(1, 2, 3));
  EXPECT_THAT(file.read_vector<float>(context).to_host(), ElementsAre(4, 5));
  EXPECT_FALSE(file.next());
  EXPECT_THAT(read_dense<double>(context, path).column(1).to_host(), ElementsAre(2, 3));
}

TEST(FileReader, TellsItsProgress) {
  const ScratchFolder folder;
  const std::string text =
      "%%MatrixMarket matrix array real general\n1 1\n" + std::string(3 << 20, ' ') + "1\n";
  std::vector<Index> positions;
  FileReader file(folder.put("long", text), {}, [&](Index bytes_read, Index size) {
    EXPECT_TRUE(bytes_read <= size && size == std::ssize(text));
    positions.push_back(bytes_read);
  });
  EXPECT_THAT(file.read_vector<double>(Context::cpu()).to_host(), ElementsAre(1));
  ASSERT_GE(positions.size(), 2);
  EXPECT_LT(positions[0], positions[1]);
}

TEST(FileReader, FillsAndAddsUpASparseRow) {
  const ScratchFolder folder;
  const std::string path =
      folder.put("b", "%%MatrixMarket matrix coordinate real general\n1 3 2\n1 2 5\n1 2 1\n");
  EXPECT_THAT(read_vector<double>(Context::cpu(), path).to_host(), ElementsAre(0, 6, 0));
}

TEST(FileReader, TakesASquareTableAsAMatrix) {
  const ScratchFolder folder;
  const SparseMatrix<double> a = read_sparse<double>(Context::cpu(), folder.put("a.csv", "1.5,2\n0,4\n"));
  EXPECT_THAT(a.columns().to_host(), ElementsAre(0, 1, 1));
  EXPECT_THAT(a.values().to_host(), ElementsAre(1.5, 2, 4));
}

TEST(FileReader, RefusesConversionsThatAreLikelyMistakes) {
  const ScratchFolder folder;
  const std::string list = folder.put("list", "1 1 5\n2 2 5\n2 2 5\n3 3 5\n");
  const std::string huge =
      folder.put("huge", "%%MatrixMarket matrix coordinate real general\n999999 999999 0\n");
  EXPECT_THAT(file_error_of([&] { read_sparse<double>(Context::cpu(), list); }),
              HasSubstr("no %%MatrixMarket banner"));
  EXPECT_THAT(file_error_of([&] { read_dense<double>(Context::cpu(), huge); }),
              HasSubstr("too large to read as a dense"));
}

}  // namespace
}  // namespace resolvent::testing
