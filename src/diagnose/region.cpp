#include "diagnose/region.hpp"

#include "base/containers.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "diagnose/library_name.hpp"

namespace depscan {
namespace {

// Equal for the names of one family.
std::uint32_t hash_of_first_letters(std::string_view name) {
  std::uint32_t hash = 0;
  for (auto next = std::ranges::find_if(name, text::is_letter); next != name.end() && text::is_letter(*next); ++next)
    hash = hash * 31 + static_cast<std::uint32_t>(*next | ('a' - 'A'));
  return hash;
}

}  // namespace

std::vector<Region::Row> Region::read_rows(const FileSystem& files) const {
  std::vector<Row> rows;
  for (std::uint32_t folder = 0; folder < folders_.size(); ++folder) {
    const std::vector<FolderItem>& items = files.list(folders_[folder]);
    for (std::uint32_t item = 0; item < items.size(); ++item)
      if (may_name_a_library(items[item].name)) rows.push_back({hash_of_first_letters(items[item].name), folder, item});
  }
  std::sort(rows.begin(), rows.end());
  return rows;
}

Region::Families Region::families_with(const FileSystem& files, std::span<const Row> rows) const {
  Families families;
  for (const Row& row : rows) {
    const Entry folder = files.find(folders_[row.folder]);
    const std::string& name = files.list(folders_[row.folder])[row.item].name;
    const std::string path = text::has(folder.path, "/..") ? files.real_path(folder.path) : folder.path;
    if (std::string family = parse_library_name(name).family; !family.empty())
      families[std::move(family)].push_back({paths::join(path, name), path, folder.id});
  }
  return families;
}

const std::vector<Region::Library>& Region::relatives_of(const FileSystem& files, std::string_view name) const {
  static const std::vector<Library> none;
  const std::uint32_t letters = hash_of_first_letters(name);
  const auto rows = std::ranges::equal_range(rows_.get([&] { return read_rows(files); }), letters, {}, &Row::letters);
  if (rows.empty()) return none;
  const Families& families = by_letters_.get(letters, [&] { return families_with(files, {rows.begin(), rows.end()}); });
  const std::vector<Library>* found = value_at(families, parse_library_name(name).family);
  return found ? *found : none;
}

}  // namespace depscan
