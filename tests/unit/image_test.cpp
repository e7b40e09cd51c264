// What the readers find, against what fixtures/samples.toml asked the linkers for.
#include "image/image.hpp"

#include "image/contents.hpp"
#include "image/demangle.hpp"
#include "image/dlopen_note.hpp"
#include "samples.hpp"

namespace depscan {
namespace {

std::unique_ptr<const Image> read_sample(const std::string& name, bool unpacked = false) {
  const DiskFiles disk;
  Bytes bytes = disk.read(disk.find(SAMPLES "/" + name));
  bytes.unpacked = unpacked;
  return read_image(std::move(bytes), Reader::mapped);
}

TEST(Image, AnElfLibraryReadsTheSameWithOrWithoutItsBytes) {
  for (const bool unpacked : {false, true}) {
    const auto image = read_sample("elf/versions.so", unpacked);
    EXPECT_EQ(image->bytes.view.empty(), unpacked);
    EXPECT_EQ(image->elf().soname, "libversions.so.1");
    EXPECT_EQ(needed_names(*image), (std::vector<std::string>{"liba.so.1", "libb.so"}));
    EXPECT_EQ(image->elf().runpath, "$ORIGIN/../lib:/opt/lib");
    EXPECT_TRUE(image->elf().symbols->defines(SymbolQuery("old", "V1", VersionRule::glibc)));
    EXPECT_FALSE(image->elf().symbols->defines(SymbolQuery("fresh", "V1", VersionRule::glibc)));
    EXPECT_EQ(library_names_in_strings(*image), std::vector<std::string>{"libguess.so.2"});
    EXPECT_EQ(declared_loads(image->elf()).at(0).names.at(0), "libnoted.so.1");
  }
}

TEST(Image, EveryClassAndByteOrder) {
  for (const auto& [name, architecture] : {std::pair{"x86.so", "x86"},
                                           {"ppc64-big-endian.so", "ppc64"},
                                           {"ppc-big-endian.so", "ppc"},
                                           {"aarch64.so", "aarch64"},
                                           {"no-sections.so", "x86_64"}}) {
    const auto image = read_sample(std::string("elf/") + name);
    EXPECT_EQ(architecture_name(*image), architecture);
    EXPECT_TRUE(exports_name(*image, "one")) << name;
    EXPECT_EQ(image->elf().symbols->imports().size(), 1) << name;
  }
}

TEST(Image, ADll) {
  const auto image = read_sample("pe/rich.dll");
  EXPECT_EQ(image->pe().file_version.text(), "1.20.3.4");
  EXPECT_EQ(image->pe().dependent_load_flags, 0x800);
  EXPECT_EQ(image->pe().manifests.at(0).id, 2);
  EXPECT_EQ(image->pe().imports.back().dll, "late.dll");
  EXPECT_TRUE(image->pe().imports.back().delayed);
  EXPECT_EQ(image->pe().exports->find({.name = "moved"})->forwarder, "other.gamma");
  EXPECT_TRUE(image->pe().exports->find({.ordinal = 9}));
  EXPECT_FALSE(image->pe().exports->find({.name = "Alpha"}));
}

TEST(Demangle, ReadsWhatItSafelyCan) {
  EXPECT_EQ(demangle("_ZN1a1bEi"), "a::b(int)");
  EXPECT_EQ(demangle("??1Session@ort@@QEAA@XZ"), "ort::Session::~Session");
  EXPECT_EQ(demangle("??$max@H@std@@YAHHH@Z"), "??$max@H@std@@YAHHH@Z");
  std::string doubling = "_Z1f1A1BIS_S_E";
  for (const char level : std::string_view("123456789ABCDEFGHIJKLMNOPQRSTUVWXY"))
    doubling += std::string("S0_IS") + level + "_S" + level + "_E";
  EXPECT_EQ(demangle(doubling), doubling);
}

}  // namespace
}  // namespace depscan
