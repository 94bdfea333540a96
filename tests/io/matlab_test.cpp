// matio writes these files. The Python tests read those that SciPy writes.

#include <matio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "io/reading.hpp"
#include "io/streams/output_file.hpp"
#include "support/format_libraries.hpp"

namespace resolvent::testing {
namespace {

using detail::matio;
using detail::Symbol;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

matvar_t* matlab_variable(const char* name, matio_classes kind, matio_types type,
                          std::array<std::size_t, 2> shape, void* data, int flags = 0) {
  return RV_MATIO(Mat_VarCreate)(name, kind, type, 2, shape.data(), data, flags);
}

class MatFiles : public ::testing::Test {
 protected:
  void SetUp() override { RV_SKIP_WITHOUT(matio); }

  // b comes first, and is complex.
  std::string system(mat_ft version, matio_compression compression, bool as_struct = false) const {
    std::array<mat_uint32_t, 3> rows{0, 0, 1};
    std::array<mat_uint32_t, 3> pointers{0, 1, 3};
    std::array<double, 3> values{1, 2, 4};
    mat_sparse_t csc{3, rows.data(), 3, pointers.data(), 3, 3, values.data()};
    std::array<float, 4> parts{7, 12, -1, 0};
    mat_complex_split_t rhs{&parts[0], &parts[2]};
    std::string title = "demo";
    std::vector<matvar_t*> variables{
        matlab_variable("b", MAT_C_SINGLE, MAT_T_SINGLE, {2, 1}, &rhs, MAT_F_COMPLEX),
        matlab_variable("title", MAT_C_CHAR, MAT_T_UINT8, {1, 4}, title.data()),
        matlab_variable("A", MAT_C_SPARSE, MAT_T_DOUBLE, {2, 2}, &csc)};
    if (as_struct) {
      variables.push_back(nullptr);
      variables = {matlab_variable("Problem", MAT_C_STRUCT, MAT_T_STRUCT, {1, 1}, variables.data())};
    }
    mat_t* file = RV_MATIO(Mat_CreateVer)(path.c_str(), nullptr, version);
    for (matvar_t* variable : variables) {
      EXPECT_EQ(RV_MATIO(Mat_VarWrite)(file, variable, compression), 0);
      RV_MATIO(Mat_VarFree)(variable);
    }
    RV_MATIO(Mat_Close)(file);
    return folder.get("system.mat");
  }

  void expect_system() const {
    EXPECT_THAT(objects_in<C128>(path),
                ElementsAre(Rows<C128>{{1, 2}, {0, 4}}, Rows<C128>{{C128(7, -1)}, {12}}));
  }

  ScratchFolder folder;
  const std::string path = folder.path("system.mat");
};

TEST_F(MatFiles, OfEachVersionGiveTheMatrixAndThenB) {
  for (const mat_ft version : {MAT_FT_MAT5, MAT_FT_MAT73}) {
    for (const matio_compression compression : {MAT_COMPRESSION_NONE, MAT_COMPRESSION_ZLIB}) {
      for (const bool as_struct : {false, true}) {
        system(version, compression, as_struct);
        expect_system();
        EXPECT_EQ(detail::ObjectReader(path + (as_struct ? ":Problem.b" : ":b"), {}).next()->scalar,
                  ScalarType::c64);
      }
    }
  }
  EXPECT_THAT(file_error_of([&] { objects_in(path + ":Problem.title"); }),
              HasSubstr("Problem.title is text"));
}

TEST_F(MatFiles, AreReadInAChildThatWasForkedWhileAnotherThreadReadOne) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer's own allocator may be locked in the child";
#endif
  system(MAT_FT_MAT73, MAT_COMPRESSION_NONE);
  expect_system();
  const std::jthread reading([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) objects_in<C128>(path);
  });
  for (int k = 0; k < 20; ++k) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      expect_system();
      _exit(HasFailure() ? 1 : 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
}

TEST_F(MatFiles, RefuseALogicalArrayThatHoldsOtherNumbers) {
  std::array<std::uint8_t, 2> values{1, 5};
  matvar_t* variable = matlab_variable("A", MAT_C_UINT8, MAT_T_UINT8, {2, 1}, values.data(), MAT_F_LOGICAL);
  mat_t* file = RV_MATIO(Mat_CreateVer)(path.c_str(), nullptr, MAT_FT_MAT5);
  RV_MATIO(Mat_VarWrite)(file, variable, MAT_COMPRESSION_NONE);
  RV_MATIO(Mat_VarFree)(variable);
  RV_MATIO(Mat_Close)(file);
  EXPECT_THAT(file_error_of([&] { objects_in(path); }), HasSubstr("values other than 0 and 1"));
}

TEST_F(MatFiles, MayBeGzippedBeforeVersion73) {
  const auto gzip = [&](const std::string& bytes) {
    detail::OutputFile file(path, true);
    file.write(bytes);
    file.commit();
  };
  gzip(system(MAT_FT_MAT5, MAT_COMPRESSION_NONE));
  expect_system();
  gzip(system(MAT_FT_MAT73, MAT_COMPRESSION_NONE));
  EXPECT_THAT(file_error_of([&] { objects_in(path); }), HasSubstr("version 7.3 cannot be read gzipped"));
}

TEST_F(MatFiles, ThatAreCutOrDamagedAreRefusedWithNothingPrinted) {
  ::testing::internal::CaptureStderr();
  for (const mat_ft version : {MAT_FT_MAT5, MAT_FT_MAT73}) {
    const std::string whole = system(version, MAT_COMPRESSION_NONE);
    for (const std::size_t missing : {1, 30, 100}) {
      folder.put("cut.mat", whole.substr(0, whole.size() - missing));
      EXPECT_THAT(file_error_of([&] { objects_in(folder.path("cut.mat")); }), HasSubstr("cut off"));
    }
  }
  std::string packed = system(MAT_FT_MAT5, MAT_COMPRESSION_ZLIB);
  packed.back() ^= 1;
  EXPECT_THAT(refusal_of(packed), HasSubstr("the compressed data of variable 3 is damaged"));
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace resolvent::testing
