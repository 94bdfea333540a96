#include <fmt/core.h>

#include "io/numpy/zip_writer.hpp"
#include "io/reading.hpp"
#include "io/streams/output_file.hpp"
#include "support/format_libraries.hpp"

namespace resolvent::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using NamedTexts = std::vector<std::pair<std::string, std::string>>;

std::string tar_header(const std::string& name, std::size_t size) {
  std::string header(512, '\0');
  const auto put = [&](std::size_t place, const std::string& text) {
    header.replace(place, text.size(), text);
  };
  put(0, name);
  put(124, fmt::format("{:011o}", size));
  put(148, "        0");
  put(257, std::string("ustar\0"
                       "00",
                       8));
  int checksum = 0;
  for (const unsigned char byte : header) checksum += byte;
  put(148, fmt::format("{:06o}", checksum) + '\0');
  return header;
}

std::string tar_of(const NamedTexts& files) {
  std::string bytes;
  for (const auto& [name, text] : files) {
    bytes += tar_header(name, text.size()) + text;
    bytes.resize((bytes.size() + 511) / 512 * 512);
  }
  return bytes + std::string(1024, '\0');
}

class Archives : public ::testing::Test {
 protected:
  void SetUp() override { RV_SKIP_WITHOUT(libarchive); }

  std::string gzipped(const std::string& bytes) const {
    detail::OutputFile file(folder.path("a.tar.gz"), true);
    file.write(bytes);
    file.commit();
    return folder.get("a.tar.gz");
  }

  std::string zipped(const NamedTexts& files) const {
    detail::OutputFile file(folder.path("a.zip"), false);
    detail::ZipWriter zip(file);
    for (const auto& [name, text] : files) {
      zip.begin_member(name, text.size());
      zip.write(text);
    }
    zip.finish();
    file.commit();
    return folder.get("a.zip");
  }

  ScratchFolder folder;
  const std::string matrix = "%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1\n1 2 2\n2 2 4\n";
  const NamedTexts collection{{"demo/demo_b.mtx", "%%MatrixMarket matrix array real general\n2 1\n7\n12\n"},
                              {"demo/._demo.mtx", "resource fork"},
                              {"demo/demo_coord.txt", "5\n6\n"},
                              {"demo/demo.mtx", matrix}};
};

TEST_F(Archives, GiveTheCollectionsMatrixAndThenItsRightHandSide) {
  for (const std::string& bytes : {tar_of(collection), gzipped(tar_of(collection)), zipped(collection)}) {
    const std::string path = folder.put("archive", bytes);
    EXPECT_THAT(objects_in(path), ElementsAre(Rows<>{{1, 2}, {0, 4}}, Rows<>{{7}, {12}}));
    EXPECT_THAT(open_bytes(bytes).warnings(),
                ElementsAre(::testing::EndsWith("passed over: demo/demo_coord.txt")));
    EXPECT_THAT(objects_in(path + ":demo_coord.txt"), ElementsAre(Rows<>{{5}, {6}}));
  }
  EXPECT_EQ(folder.file_count(), 3);
}

TEST_F(Archives, NameTheMemberAndTheCause) {
  EXPECT_THAT(refusal_of(tar_of({{"a.mtx", matrix + "2 1 1\n"}})),
              HasSubstr("/input:a.mtx: line 6: more entries"));
  EXPECT_THAT(refusal_of(tar_of({{"a.tar", tar_of(collection)}})), HasSubstr("an archive within an archive"));
  expect_refusals({
      {tar_of({{"K.mtx", matrix}, {"M.mtx", matrix}}),
       "the matrix could be any of the archive's files K.mtx, M.mtx"},
      {zipped({{"_rels/r", ""}, {"[Content_Types].xml", "<Types/>"}, {"xl/workbook.xml", ""}}),
       "this is a spreadsheet's"},
      {tar_of({{".hidden", "1"}}), "the archive holds no files"},
  });
}

TEST_F(Archives, ThatAreCutOrDamagedAreRefused) {
  const std::string tar = tar_of({{"demo/demo.mtx", matrix}, collection[0]});
  std::string packed = gzipped(tar);
  std::string zip = zipped({{"a.mtx", matrix}});
  for (const std::size_t size : {520, 1024, 1100, 1540})
    EXPECT_THAT(refusal_of(tar.substr(0, size)), HasSubstr("cut off"));
  EXPECT_THAT(refusal_of(packed.substr(0, packed.size() - 1)), HasSubstr("cut off"));
  EXPECT_THAT(refusal_of(zip.substr(0, zip.size() / 2)), HasSubstr("cut off"));
  EXPECT_THAT(refusal_of(with_bad_checksum(packed)), HasSubstr("damaged"));
  zip[zip.find("2 2 4") + 4] = '5';
  EXPECT_THAT(refusal_of(zip), HasSubstr("damaged"));
}

TEST_F(Archives, AreRefusedAtTheHeaderThatPassesTheLimit) {
  EXPECT_THAT(refusal_of(gzipped(tar_header("a.mtx", 300'000'000) + std::string(1 << 20, ' '))),
              HasSubstr("the contents expand past the limit of 256000000 bytes"));
}

}  // namespace
}  // namespace resolvent::testing
