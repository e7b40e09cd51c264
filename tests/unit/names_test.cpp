#include <gtest/gtest.h>

#include "base/paths.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "diagnose/cuda_releases.hpp"
#include "loader/linux/installed_libc.hpp"
#include "loader/windows/dll_names.hpp"

namespace depscan {
namespace {

TEST(Text, PatternsTakeDigitsOnlyInTables) {
  EXPECT_TRUE(text::matches_any_pattern("a.dll msvcp#_*.dll", "msvcp140_1.dll"));
  EXPECT_FALSE(text::matches_any_pattern("python#.dll", "python.dll"));
  EXPECT_TRUE(text::matches_any_pattern("cu^*", "cuInit"));
  EXPECT_FALSE(text::matches_any_pattern("cu^*", "curl_easy_init"));
  EXPECT_FALSE(text::matches_glob("^", "A"));
  EXPECT_TRUE(text::matches_glob("#?", "#4"));
  EXPECT_FALSE(text::matches_glob("*a*a*a*a*a*a*a*a*b", std::string(1000, 'a')));
}

TEST(Text, FindHasNoBlindSpotBetweenItsBlocks) {
  for (const std::string_view part : {"x", "xy", "xyzzy"}) {
    for (std::size_t at = 0; at < 200; ++at) {
      const std::string long_text = std::string(at, 'z').append(part).append(200 - at, 'y');
      for (const std::size_t start : {std::size_t{0}, at, at + 1})
        ASSERT_EQ(text::find(long_text, part, start), long_text.find(part, start)) << part << at;
    }
  }
}

TEST(Text, PrintableKeepsLettersAndSpellsTheRest) {
  EXPECT_EQ(text::printable("Größe\x1b\xc2\x9b\xff\xc0\xaf"), R"(Größe\x1b\xc2\x9b\xff\xc0\xaf)");
  EXPECT_EQ(text::from_utf16(text::to_utf16("库🙂")), "库🙂");
  EXPECT_EQ(text::from_utf16({0xDC00, u'a', 0xD800, u'b', 0xD800}), "\uFFFDa\uFFFDb\uFFFD");
  EXPECT_EQ(text::to_utf16("\xFFz\xE5\xBA"), u"\uFFFDz\uFFFD");
}

TEST(Paths, ShortenAndRelative) {
  EXPECT_EQ(paths::shorten("C:/a/./b/../../../c/"), "C:/c");
  EXPECT_EQ(paths::shorten("a/../../b"), "../b");
  EXPECT_EQ(paths::relative("/a/bin", "/a/lib/x"), "../lib/x");
  EXPECT_FALSE(paths::is_within("/ab", "/a"));
}

TEST(DllNames, GetTheirEndingAsWindowsGivesIt) {
  EXPECT_EQ(dll_file_name("a"), "a.dll");
  EXPECT_EQ(dll_file_name("c.d"), "c.d");
  EXPECT_EQ(dll_file_name("bare."), "bare");
  EXPECT_EQ(dll_file_name("sub\\s.dll "), "sub/s.dll");
}

TEST(CudaReleases, FollowTheFileNamesOfBothSystems) {
  for (const auto& [name, release] : {std::pair{"cudart64_80.dll", "CUDA 8.0"},
                                      {"cudart64_110.dll", "CUDA 11"},
                                      {"nvrtc64_112_0.dll", "CUDA 11.2 to 11.x"},
                                      {"nvJitLink_120_0.dll", "CUDA 12"},
                                      {"cublas64_10.dll", "CUDA 10.1 to 10.2"},
                                      {"libcublas.so.10.0", "CUDA 10.0"},
                                      {"libcusparse.so.12", "CUDA 12 to 13.x"},
                                      {"libnppial.so.13", "CUDA 13"}})
    EXPECT_EQ(cuda_releases_of(name).value().text(), release) << name;
  EXPECT_FALSE(cuda_releases_of("libcurl.so.4"));
}

TEST(FileIds, DifferInTheirHighHalfAsOnRefs) {
  EXPECT_FALSE((FileId{1, 2, 3} == FileId{1, 2, 4}));
}

TEST(LetterCase, IsFoldedAsOnWindows) {
  EXPECT_EQ(text::lower("ÀĀŸΩЖԱẞＡ\xFF\xC3"), "àāÿωжաẞａ\xFF\xC3");
  EXPECT_TRUE(text::equal_ignoring_case("Jörg.DLL", "JÖRG.dll"));
  EXPECT_FALSE(text::equal_ignoring_case("σ", "ς"));
}

TEST(Hardware, SubfoldersDependOnTheLoadersVersion) {
  const Architecture x86_64{Cpu::x86_64, 64};
  using Names = std::vector<std::string>;
  EXPECT_EQ(hardware_for(x86_64, {.version = {2, 37}}, {.x86_64_level = 3}).subfolders,
            (Names{"glibc-hwcaps/x86-64-v3", "glibc-hwcaps/x86-64-v2"}));
  EXPECT_EQ(hardware_for(x86_64, {.version = {2, 31}}, {.x86_64_level = 3, .intel = true}).subfolders,
            (Names{"tls/haswell/x86_64", "tls/haswell", "tls/x86_64", "tls", "haswell/x86_64", "haswell",
                   "x86_64"}));
}

}  // namespace
}  // namespace depscan
