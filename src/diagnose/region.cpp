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
  for (const char c : name) {
    if (text::is_letter(c)) hash = hash * 31 + static_cast<std::uint32_t>(c | ('a' - 'A'));
    if (!text::is_letter(c) && hash != 0) break;
  }
  return hash;
}

}  // namespace

std::vector<Region::Row> Region::read_rows(const FileSystem& files,
                                           std::optional<std::uint32_t> letters) const {
  std::vector<Row> rows;
  for (std::uint32_t folder = 0; folder < folders_.size(); ++folder) {
    const std::vector<FolderItem>& items = files.list(folders_[folder]);
    for (std::uint32_t item = 0; item < items.size(); ++item)
      if (const std::uint32_t own = hash_of_first_letters(items[item].name);
          own == letters.value_or(own) && may_name_a_library(items[item].name))
        rows.push_back({own, folder, item});
  }
  return rows;
}

std::vector<Region::Row> Region::rows_with(const FileSystem& files, std::uint32_t letters) const {
  constexpr std::size_t worth_sorting = 4;
  if (questions_++ < worth_sorting) return read_rows(files, letters);
  const std::vector<Row>& sorted = sorted_rows_.get([&] {
    std::vector<Row> rows = read_rows(files, std::nullopt);
    std::ranges::stable_sort(rows, {}, &Row::letters);
    return rows;
  });
  return {std::ranges::lower_bound(sorted, letters, {}, &Row::letters),
          std::ranges::upper_bound(sorted, letters, {}, &Row::letters)};
}

Region::Families Region::families_with(const FileSystem& files, std::span<const Row> rows) const {
  Families families;
  for (const Row& row : rows) {
    const Entry folder = files.find(folders_[row.folder]);
    const std::string& name = files.list(folders_[row.folder]).at(row.item).name;
    const std::string path = text::has(folder.path, "/..") ? files.real_path(folder.path) : folder.path;
    if (std::string family = parse_library_name(name).family; !family.empty())
      families[std::move(family)].push_back({paths::join(path, name), path, folder.id});
  }
  return families;
}

const std::vector<Region::Library>& Region::relatives_of(const FileSystem& files,
                                                         std::string_view name) const {
  static const std::vector<Library> none;
  const std::uint32_t letters = hash_of_first_letters(name);
  const Families& families =
      by_letters_.get(letters, [&] { return families_with(files, rows_with(files, letters)); });
  const std::vector<Library>* found = value_at(families, parse_library_name(name).family);
  return found ? *found : none;
}

}  // namespace depscan
