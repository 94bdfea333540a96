#include <sys/stat.h>

#include <thread>

#include "core/ranks/communicator.hpp"
#include "distributed/sparse/spread.hpp"
#include "resolvent/io.hpp"
#include "support/format_libraries.hpp"
#include "support/scratch_folder.hpp"

namespace resolvent::testing {
namespace {

/// A folder that all ranks know. The first makes and changes its files.
class SharedFolder {
 public:
  explicit SharedFolder(const Context& context) : ranks_(detail::ranks_of(context)) {
    if (ranks_.rank() == 0) root_ = folder_.emplace().path("");
    ranks_.broadcast(root_, 0);
  }
  SharedFolder(const SharedFolder&) = delete;
  SharedFolder& operator=(const SharedFolder&) = delete;
  ~SharedFolder() { ranks_.agree(); }

  std::string path(const std::string& name) const { return root_ + name; }

  void on_first_rank(const std::function<void(const ScratchFolder&)>& work) const {
    ranks_.agree();
    if (folder_) work(*folder_);
    ranks_.agree();
  }

 private:
  const detail::Communicator& ranks_;
  std::optional<ScratchFolder> folder_;
  std::string root_;
};

std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const FileError& error) {
    return error.what();
  }
  return "no error";
}

template <class T>
void expect_same_columns(const DenseMatrix<T>& split, const DenseMatrix<T>& whole) {
  ASSERT_EQ(split.cols(), whole.cols());
  for (const Index col : {Index{0}, whole.cols() - 1})
    EXPECT_EQ(split.column(col).to_host(), whole.column(col).to_host());
}

template <class T>
class SharedFiles : public ::testing::Test {};
TYPED_TEST_SUITE(SharedFiles, RealAndComplex);

TYPED_TEST(SharedFiles, AreReadAsOneRankReadsThem) {
  using T = TypeParam;
  on_every_group([](const Context& context) {
    const SharedFolder folder(context);
    const Context local = context.local();
    for (const HostPattern& pattern : {scattered(37, 23, 0, 6, 40), scattered(1, 5, 2, 2, 5)}) {
      const SparseMatrix<T> sparse = with_random_values<T>(pattern).on(local);
      DenseMatrix<T> dense(local, sparse.rows(), sparse.cols());
      dense.set_random(1);
      for (const std::string name : {"sparse.petsc", "sparse.mtx.gz", "dense.petsc", "dense.mtx"}) {
        SCOPED_TRACE(name);
        const std::string path = folder.path(name);
        folder.on_first_rank([&](const ScratchFolder&) {
          name.starts_with("dense")
              ? write(path, dense)
              : write(path, sparse, {.wide_indices = is_complex<T> && name.ends_with("c")});
        });
        const auto a = read_sparse<T>(context, path);
        EXPECT_TRUE(a.row_layout() == RowLayout::even(context, a.rows()));
        expect_same_matrix(a, read_sparse<T>(local, path));
        expect_same_columns(FileReader(path).read_dense<T>(context), read_dense<T>(local, path));
        if (a.rows() > 1) continue;
        EXPECT_EQ(read_vector<T>(context, path).to_host(), read_vector<T>(local, path).to_host());
      }
    }
  });
}

TYPED_TEST(SharedFiles, AreWrittenAsOneRankWritesThem) {
  using T = TypeParam;
  const auto host = dominant_matrix<T>(stencil(4, 5), Symmetry::hermitian);
  on_every_group([&](const Context& context) {
    const SharedFolder folder(context);
    const auto expect_same_file = [&](const std::string& ending, const auto& split, const auto& whole,
                                      const WriteOptions& options = {}) {
      write(folder.path("split" + ending), split, options);
      folder.on_first_rank([&](const ScratchFolder& files) {
        write(files.path("whole" + ending), whole, options);
        EXPECT_TRUE(files.get("split" + ending) == files.get("whole" + ending)) << ending;
      });
    };
    const RowLayout rows = uneven_layout(context, host.rows());
    const auto a = spread(host, {rows, RowLayout::even(context, host.cols)});
    DenseMatrix<T> dense(rows, host.cols);
    DenseMatrix<T> whole(context.local(), host.rows(), host.cols);
    dense.set_random(1);
    whole.set_random(1);
    for (const char* ending : {".mtx.gz", ".petsc"}) {
      expect_same_file(ending, a, host.on(context.local()));
      expect_same_file(ending, dense, whole);
    }
    expect_same_file(".petsc", dense.column(1), whole.column(1));
    expect_same_file(".mtx", a, host.on(context.local()), {.symmetry = resolvent::Symmetry::hermitian});
    dense.set(2);
    whole.set(2);
    expect_same_file(".mtx", dense, whole,
                     {.symmetry = resolvent::Symmetry::symmetric, .field = ValueField::integer});
  });
}

TEST(SharedFiles, PassInBatchesAndEachRankReadsItsShare) {
  constexpr Index rows = 1 << 19;
  on_every_group([](const Context& context) {
    if (context.ranks() != 2 || context.device() != contexts().front().device()) return;
    const SharedFolder folder(context);
    Vector<double> x(context, rows);
    x.set_random(1);
    write(folder.path("x.petsc"), x);
    std::vector<Index> positions;
    FileReader file(context, folder.path("x.petsc"), {},
                    [&](Index position, Index /*size*/) { positions.push_back(position); });
    EXPECT_TRUE(file.read_vector<double>(context).local().to_host() == x.local().to_host());
    const Index first_byte = 8 + 8 * x.row_layout().first_row();
    EXPECT_THAT(positions, ::testing::ElementsAre(first_byte + (1 << 20), first_byte + (2 << 20)));
  });
}

TEST(SharedFiles, GiveEveryRankTheObjectsAndWarningsOfAPipe) {
  on_every_group([](const Context& context) {
    const SharedFolder folder(context);
    std::jthread writer;
    folder.on_first_rank([&](const ScratchFolder& files) {
      write(files.path("x.petsc"), Vector<float>(context.local(), std::array{1.F, 2.F, 3.F}));
      ASSERT_EQ(mkfifo(files.path("pipe").c_str(), 0600), 0);
      writer = std::jthread([&] { files.put("pipe", files.get("x.petsc")); });
    });
    FileReader file(context, folder.path("pipe"));
    EXPECT_EQ(file.next()->rows, 3);
    EXPECT_THAT(file.warnings(), ::testing::ElementsAre(::testing::HasSubstr("read as f32")));
    EXPECT_THAT(file.read_vector<double>(context).to_host(), ::testing::ElementsAre(1, 2, 3));
    expect_error("cannot read into another", [&] { file.read_vector<double>(context.local()); });
    expect_error<FileError>("no further matrix", [&] { file.read_vector<double>(context); });
  });
}

TEST(SharedFiles, AreNeverAMixtureOfTheRanksCopies) {
  on_every_group([](const Context& context) {
    const ScratchFolder own;
    for (const bool differs : {false, true}) {
      Vector<double> copy(context.local(), 8);
      copy.set(differs && is_last(context) && context.ranks() > 1 ? 2 : 1);
      write(own.path("x.petsc"), copy);
      FileReader file(context, own.path("x.petsc"));
      EXPECT_EQ(file.read_vector<double>(context).to_host(), std::vector(8, 1.0));
      ASSERT_EQ(file.warnings().size(), differs && context.ranks() > 1 ? 1 : 0);
      for (const std::string& warning : file.warnings())
        EXPECT_THAT(warning, ::testing::HasSubstr("copies of this file differ"));
    }
  });
}

TEST(SharedFiles, OfNumPyAreWrittenAndReadAsByOneRank) {
  RV_SKIP_WITHOUT(libarchive);
  const auto host = with_random_values<double>(stencil(4, 5));
  on_every_group([&](const Context& context) {
    const SharedFolder folder(context);
    const RowLayout rows = uneven_layout(context, host.rows());
    write(folder.path("a.npz"), spread(host, {rows, RowLayout::even(context, host.cols)}));
    expect_same_matrix(read_sparse<double>(context, folder.path("a.npz")), host.on(context.local()));
    DenseMatrix<double> dense(rows, 3);
    dense.set_random(1);
    write(folder.path("x.npy"), dense);
    expect_same_columns(read_dense<double>(context, folder.path("x.npy")), dense);
  });
}

TEST(SharedFiles, HaveOneRanksErrorsWhereverTheFaultLies) {
  const auto host = with_random_values<double>(stencil(4, 5));
  const Index columns = 16 + 4 * host.rows();
  const Index values = columns + 4 * host.entries();
  on_every_group([&](const Context& context) {
    const SharedFolder folder(context);
    const std::string path = folder.path("a.petsc");
    const auto put = [&](const std::function<void(std::string&)>& change) {
      folder.on_first_rank([&](const ScratchFolder& files) {
        write(path, host.on(context.local()));
        std::string bytes = files.get("a.petsc");
        change(bytes);
        files.put("a.petsc", bytes);
      });
    };
    const auto expect_refusal = [&](const std::string& words,
                                    const std::function<void(std::string&)>& damage) {
      put(damage);
      const std::string message = error_of([&] { read_sparse<double>(context, path); });
      EXPECT_THAT(message, ::testing::HasSubstr(words));
      EXPECT_EQ(message, error_of([&] { read_sparse<double>(context.local(), path); }));
    };
    expect_refusal("the row length", [&](std::string& bytes) { bytes[columns - 2] = 1; });
    expect_refusal("the row lengths add up", [&](std::string& bytes) { bytes[19] = 0; });
    expect_refusal("column 99 is outside", [&](std::string& bytes) {
      bytes[values - 1] = 99;
      bytes.replace(values, 2, "\x7F\xFF");
    });
    expect_refusal("NaN", [&](std::string& bytes) { bytes.replace(bytes.size() - 8, 2, "\x7F\xFF"); });
    expect_refusal("the file ends after", [&](std::string& bytes) { bytes.pop_back(); });
    expect_refusal("line 3", [&](std::string& bytes) {
      bytes = "%%MatrixMarket matrix coordinate real general\n2 2 1\n3 1 1\n";
    });
    expect_error<FileError>("cannot open", [&] { read_sparse<double>(context, folder.path("absent")); });

    put([](std::string& /*bytes*/) {});
    FileReader file(context, path);
    put([](std::string& /*bytes*/) {});  // A new file of that name changes nothing.
    expect_same_matrix(file.read_sparse<double>(context), host.on(context.local()));
    file = FileReader(context, path);
    folder.on_first_rank(
        [&](const ScratchFolder&) { std::filesystem::resize_file(path, values + 8 * host.entries() - 4); });
    expect_error<FileError>("cut off after it was opened", [&] { file.read_sparse<double>(context); });
    EXPECT_FALSE(file.next());
  });
}

TEST(SharedFiles, AreWrittenWholeOrNotAtAll) {
  on_every_group([](const Context& context) {
    const SharedFolder folder(context);
    const std::string path = folder.path("x.mtx");
    folder.on_first_rank([](const ScratchFolder& files) { files.put("x.mtx", "old"); });
    Vector<double> x(context, 8);
    if (is_last(context)) x.local().set(0.5);
    expect_error<FileError>("not a 64-bit integer", [&] { write(path, x, {.field = ValueField::integer}); });
    if (is_last(context)) x.local().set(not_a_number<double>());
    expect_error<FileError>("NaN", [&] { write(path, x); });
    expect_error<FileError>("cannot write", [&] { write(folder.path("absent/x.mtx"), x); });

    const RowLayout rows = RowLayout::even(context, 2);
    const WriteOptions skew{.symmetry = resolvent::Symmetry::skew_symmetric};
    expect_error<FileError>("is not skew", [&] {
      write(path, spread(small_matrix<double>({{0, 1}, {1, 0}}), {rows, rows}), skew);
    });
    folder.on_first_rank([](const ScratchFolder& files) {
      EXPECT_EQ(files.get("x.mtx"), "old");
      EXPECT_EQ(files.file_count(), 1);
    });
    write(path, spread(small_matrix<double>({{0, 1}, {-1, 0}}), {rows, rows}), skew);
    EXPECT_EQ(read_sparse<double>(context, path).entries(), 2);
  });
}

}  // namespace
}  // namespace resolvent::testing
