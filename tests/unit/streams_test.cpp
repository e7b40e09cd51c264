// How often a compressed tar is read.
#include <gtest/gtest.h>

#include "archive/kept_archives.hpp"
#include "archive/open.hpp"
#include "archive/packed/formats.hpp"
#include "base/format.hpp"
#include "fs/disk_files.hpp"

namespace depscan {
namespace {

std::string tar_member(const std::string& name, const std::string& content) {
  constexpr std::size_t block = 512;
  std::string header(block, '\0');
  const auto set = [&](std::size_t offset, const std::string& field) {
    header.replace(offset, field.size(), field);
  };
  set(0, name);
  set(124, text::format("{:011o}", content.size()));
  set(148, "        0");  // the checksum, and the kind
  set(257, "ustar  ");
  unsigned sum = 0;
  for (const char byte : header) sum += static_cast<unsigned char>(byte);
  set(148, text::format("{:07o}", sum));
  return header + content + std::string((block - content.size() % block) % block, '\0');
}

// A tar in memory is treated as a compressed one is.
class Streams : public testing::Test {
 protected:
  // Each member has an ending of its own, and is filled with one letter.
  std::vector<Member> add_tar(std::size_t count, std::size_t size) {
    std::string tar;
    for (std::size_t index = 0; index < count; ++index)
      tar += tar_member(text::format("file.{}", index), std::string(size, letter_of(index)));
    const Bytes file = Bytes::in_memory(tar + std::string(1024, '\0'));
    return reader_.read(file, StreamLayout::tar, [this, again = file]() -> const Bytes& {
      ++passes;
      return again;
    });
  }

  static void expect_content(const std::vector<Member>& members, std::size_t index) {
    const Member& member = members.at(index);
    EXPECT_TRUE(unpack(member, member.size) == std::string(member.size, letter_of(index))) << member.name;
  }

  int passes = 0;  // after the first

 private:
  static char letter_of(std::size_t index) { return static_cast<char>('a' + index % 26); }

  StreamReader reader_{member_filter_for(Reader::mapped)};
};

TEST_F(Streams, LargeMembersInOrderCostOnePass) {
  const std::vector<Member> members = add_tar(35, 2 << 20);
  for (std::size_t index = 0; index < members.size(); ++index) expect_content(members, index);
  expect_content(members, 30);
  EXPECT_EQ(passes, 1);
  expect_content(members, 0);
  EXPECT_EQ(passes, 2);
}

TEST_F(Streams, SmallMembersInAnyOrderCostAFewPasses) {
  const std::vector<Member> members = add_tar(50, 1000);
  for (std::size_t index = members.size(); index-- > 0;) expect_content(members, index);
  EXPECT_EQ(passes, 4);
}

TEST_F(Streams, LayersShareAPass) {
  const std::vector<Member> lower = add_tar(2, 1000);
  const std::vector<Member> upper = add_tar(2, 1000);
  expect_content(upper, 1);
  EXPECT_EQ(passes, 2);
  expect_content(lower, 1);
  EXPECT_EQ(passes, 2);
}

TEST(KeptArchives, OpenEachOnceWhileThereIsRoom) {
  const Bytes tar = Bytes::in_memory(tar_member("file", "text") + std::string(1024, '\0'));
  const DiskFiles files;
  const KeptArchives archives(Reader::mapped, 4);
  const auto open = [&](const char* path) { return archives.open(files, path, ArchiveKind::tar, tar); };
  const OpenArchive first = open("/first.tar");
  const OpenArchive second = open("/second.tar");
  EXPECT_EQ(open("/first.tar").members.at(0).source, first.members.at(0).source);
  EXPECT_NE(open("/second.tar").members.at(0).source, second.members.at(0).source);

  int checks = 0;
  for (const OpenArchive* each : {&first, &first, &second, &second})
    archives.check_once(*each, [&] { ++checks; });
  EXPECT_EQ(checks, 3);
}

}  // namespace
}  // namespace depscan
