#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "resolvent/io.hpp"
#include "support/scratch_folder.hpp"

namespace resolvent::testing {
namespace {

/// While it lasts, a write past so many bytes of a file fails, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::ignore = std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit before_{};
  void (*handler_)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

std::string error_of_writing(const std::string& path, const Vector<double>& x, rlim_t room) try {
  const FileSizeLimit limit(room);
  write(path, x);
  return "none";
} catch (const FileError& error) {
  return error.what();
}

TEST(FullDisk, LeavesTheOldFileAndNothingElse) {
  Vector<double> x(Context::cpu(), 50'000);
  x.set_random(1);
  for (const std::string name : {"x.mtx", "x.mtx.gz", "x.petsc"}) {
    const ScratchFolder folder;
    const std::string path = folder.path(name);
    write(path, x);
    const rlim_t size = std::filesystem::file_size(path);
    folder.put(name, "the old solution");
    for (const rlim_t room : {rlim_t{0}, size / 2, size - 1}) {
      EXPECT_THAT(error_of_writing(path, x, room), ::testing::HasSubstr(name + ": cannot write")) << room;
      EXPECT_EQ(folder.get(name), "the old solution");
      EXPECT_EQ(folder.file_count(), 1);
    }
  }
}

}  // namespace
}  // namespace resolvent::testing
