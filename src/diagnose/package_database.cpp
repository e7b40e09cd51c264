#include "diagnose/package_database.hpp"

#include <array>
#include <unordered_set>

#include "archive/package_records.hpp"
#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "knowledge/file_names.hpp"
#include "runtimes/python/installation.hpp"

namespace depscan {
namespace {

constexpr std::uint64_t largest_record = 64 << 20;

std::string record_at(const FileSystem& files, const std::string& path) {
  return files.read_text(path, largest_record).value_or("");
}

// As far as the first of these marks, or further.
std::string record_up_to(const FileSystem& files, const std::string& path,
                         std::initializer_list<std::string_view> marks) {
  constexpr std::uint64_t usual_size = 8 << 10;
  std::string start = files.read_text(path, usual_size).value_or("");
  const auto is_there = [&](std::string_view mark) { return text::has(start, mark); };
  return start.size() < usual_size || std::ranges::all_of(marks, is_there) ? start : record_at(files, path);
}

// Of a large record only a part is of use, and a small one is quicker to read than to map.
Bytes record_bytes_at(const FileSystem& files, const std::string& path) {
  try {
    const Entry entry = files.find(path);
    if (entry.size <= 64 << 10) return Bytes::in_memory(files.read_start(entry, entry.size));
    return entry.size <= largest_record ? files.read(entry) : Bytes();
  } catch (const ReadError&) {
    return {};
  }
}

MarkerValues marker_values_for(const System& system, const std::string& site) {
  const python::Dialect& dialect = python::dialect_of(system);
  MarkerValues values{{"sys_platform", std::string(dialect.sys_platform)},
                      {"os_name", std::string(dialect.os_name)},
                      {"platform_system", std::string(dialect.platform_system)},
                      {"implementation_name", "cpython"},
                      {"platform_python_implementation", "CPython"}};
  const std::string interpreter = python_of_site(system.files(), site);
  const Binary* program = interpreter.empty() ? nullptr : system.binary_at(interpreter);
  if (program && program->architecture.cpu == Cpu::x86_64) values["platform_machine"] = dialect.x86_64;
  Version version =
      or_empty([&] { return program ? python::installation_of(system, interpreter).version : Version(); });
  if (version.empty()) version = Version::find_in(paths::file_name(paths::parent(site)));
  // Markers that name a patch release are rare, and mean "an early one".
  if (version.size() == 2) {
    values["python_version"] = version.text();
    values["python_full_version"] = version.text() + ".99";
  }
  return values;
}

// Any other may be a plug-in's, as Octave's .oct is.
bool has_data_ending(std::string_view path) {
  const std::string_view end = path.substr(path.size() - std::min<std::size_t>(path.size(), 6));
  const std::size_t dot = end.rfind('.');
  return dot != std::string_view::npos &&
         text::is_any(end.substr(dot + 1),
                      {"h",  "py", "pyc",  "gz",  "hpp",  "pyi", "cuh", "c",  "m",   "pm",   "pl",
                       "rb", "js", "json", "txt", "html", "png", "svg", "mo", "qml", "cmake"});
}

bool can_be_loaded(std::string_view path, Manager manager) {
  if (text::has(path, "bin/") || path.ends_with(".dist-info/METADATA")) return true;
  if (!path.ends_with("/__init__.py"))
    return !has_data_ending(path) && (knowledge::is_named_as_binary(path) ||
                                      (text::starts_with_any(path, {"lib", "/usr/lib", "/lib", "/opt/"}) &&
                                       !text::has(path, "-packages/")));
  const std::string above = paths::parent(paths::parent(path));
  return manager == Manager::pip ? std::ranges::count(path, '/') == 1 : above.ends_with("-packages");
}

// Of a file's name as far as its first dot, in any letter case and either kind of slash.
std::uint32_t hash_of_stem(std::string_view path) {
  std::uint32_t hash = 0;
  for (const char c : paths::last_part_of(path)) {
    if (c == '.') break;
    if (text::is_word_character(c)) hash = hash * 31 + static_cast<std::uint32_t>(c | ('a' - 'A'));
  }
  return hash;
}

// As the package's lists spell them.
template <class Take>
void for_each_listed(const FileSystem& files, const InstalledPackage& package, Take take) {
  for (const std::string& list : package.lists) {
    const Bytes bytes = record_bytes_at(files, list);
    switch (package.manager) {
      case Manager::pip: std::ranges::for_each(read_wheel_record(bytes.view.text()), take); break;
      case Manager::conda: std::ranges::for_each(read_conda_files(bytes.view.text()), take); break;
      case Manager::dpkg: std::ranges::for_each(text::words(bytes.view.text(), "\n"), take); break;
    }
  }
}

std::vector<std::pair<std::uint32_t, std::uint32_t>> index_of_stems(
    const FileSystem& files, const std::deque<InstalledPackage>& packages) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> all;
  for (std::uint32_t package = 0; package < packages.size(); ++package)
    for_each_listed(files, packages[package], [&](std::string_view path) {
      if (!has_data_ending(path) || path.ends_with("__init__.py") || text::has(path, "bin"))
        all.emplace_back(hash_of_stem(path), package);
    });
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

struct Databases {
  OnceMap<std::pair<Manager, std::string>, std::unique_ptr<PackageDatabase>, PairHash> by_home;
};

}  // namespace

std::string InstalledPackage::text() const {
  constexpr std::array managers{"pip", "conda", "Debian"};
  return text::format("the {} package {}", managers.at(static_cast<std::size_t>(manager)), release());
}

PackageDatabase::PackageDatabase(const System& system, Manager manager, const std::string& home)
    : manager_(manager) {
  switch (manager) {
    case Manager::pip: read_site(system, home); break;
    case Manager::conda: read_conda(system.files(), home); break;
    case Manager::dpkg: read_dpkg(system.files(), home); break;
  }
  for (const InstalledPackage& package : packages_) by_name_[key_of(package.name)] = &package;
  for (const InstalledPackage& package : packages_)
    for (const std::string& name : package.provides) by_name_.try_emplace(name, &package);
}

// Only pip takes a_b and A-B for one name.
std::string PackageDatabase::key_of(std::string_view name) const {
  return manager_ == Manager::pip ? letters_of(name) : std::string(name);
}

// NAME-VERSION.dist-info, or .egg-info, whose requirements and files are not read.
void PackageDatabase::read_site(const System& system, const std::string& site) {
  const FileSystem& files = system.files();
  const MarkerValues values = marker_values_for(system, site);
  for (const FolderItem& item : files.list(site)) {
    if (!item.name.ends_with(".dist-info") && !item.name.ends_with(".egg-info")) continue;
    const std::string_view stem = std::string_view(item.name).substr(0, item.name.rfind('.'));
    const std::vector<std::string_view> parts = text::split(stem, "-");
    InstalledPackage& package =
        packages_.emplace_back(InstalledPackage{Manager::pip, text::replace_all(parts[0], "_", "-"),
                                                std::string(parts.size() > 1 ? parts[1] : ""), site});
    if (item.name.ends_with(".egg-info")) continue;
    const std::string folder = paths::join(site, item.name);
    package.lists = {paths::join(folder, "RECORD")};
    package.requirements =
        read_wheel_requirements(record_up_to(files, paths::join(folder, "METADATA"), {"\n\n"}), values);
  }
}

// NAME-VERSION-BUILD.json
void PackageDatabase::read_conda(const FileSystem& files, const std::string& prefix) {
  for (const std::string& path : files.expand(prefix, "conda-meta/*-*-*.json")) {
    const std::string_view stem = paths::file_name(std::string_view(path).substr(0, path.rfind('.')));
    const std::size_t before_build = stem.rfind('-');
    const std::size_t before_version = stem.rfind('-', before_build - 1);
    CondaRecord record = read_conda_record(record_up_to(files, path, {R"("depends":)", R"("files":)"}));
    packages_.push_back(
        {.manager = Manager::conda,
         .name = std::string(stem.substr(0, before_version)),
         .version = std::string(stem.substr(before_version + 1, before_build - before_version - 1)),
         .home = prefix,
         .build = std::string(stem.substr(before_build + 1)),
         .channel = std::move(record.channel),
         .lists = {path},
         .requirements = std::move(record.requirements)});
  }
}

// dpkg keeps its versions consistent, so only the names count. Of "a | b", the one that is installed is kept.
void PackageDatabase::read_dpkg(const FileSystem& files, const std::string& root) {
  const std::string info = paths::join(root, "var/lib/dpkg/info");
  std::unordered_map<std::string, std::vector<std::string>> lists;
  for (const FolderItem& item : files.list(info))
    if (item.name.ends_with(".list"))
      lists[item.name.substr(0, std::min(item.name.find(':'), item.name.rfind('.')))].push_back(
          paths::join(info, item.name));
  const std::vector<DebianPackage> all =
      read_dpkg_status(record_at(files, paths::join(root, "var/lib/dpkg/status")));
  std::unordered_set<std::string_view> names;
  for (const DebianPackage& package : all) {
    names.insert(package.name);
    names.insert(package.provides.begin(), package.provides.end());
  }
  for (const DebianPackage& each : all) {
    InstalledPackage& package =
        packages_.emplace_back(InstalledPackage{Manager::dpkg, each.name, each.version, root});
    package.lists = std::exchange(lists[each.name], {});
    package.provides = each.provides;
    for (const std::vector<std::string>& choice : each.depends) {
      const std::string* installed =
          first_where(choice, [&](const std::string& name) { return names.contains(name); });
      if (!choice.empty()) package.requirements.push_back({installed ? *installed : choice.front()});
    }
  }
}

const InstalledPackage* PackageDatabase::package_named(std::string_view name) const {
  const InstalledPackage* const* found = value_at(by_name_, key_of(name));
  return found ? *found : nullptr;
}

std::vector<std::uint32_t> PackageDatabase::packages_that_may_have(const FileSystem& files,
                                                                   std::string_view name) const {
  std::vector<std::uint32_t> found;
  // A system has hundreds of thousands of files, and most scans ask for one or two. Either way may
  // give too many packages, and files_named then decides.
  constexpr std::size_t worth_an_index = 3;
  if (manager_ == Manager::dpkg && questions_++ < worth_an_index) {
    const auto has_it = [&](const std::string& list) {
      return text::has(record_bytes_at(files, list).view.text(), name);
    };
    for (std::uint32_t package = 0; package < packages_.size(); ++package)
      if (std::ranges::any_of(packages_[package].lists, has_it)) found.push_back(package);
    return found;
  }
  const auto& index = by_stem_.get([&] { return index_of_stems(files, packages_); });
  const std::uint32_t stem = hash_of_stem(name);
  for (auto row = std::ranges::lower_bound(index, std::pair(stem, 0U));
       row != index.end() && row->first == stem; ++row)
    found.push_back(row->second);
  return found;
}

std::vector<RecordedFile> PackageDatabase::files_named(const FileSystem& files, std::string_view name) const {
  // pip and conda install on Windows and macOS too.
  const auto fold = [&](std::string_view text) {
    return manager_ == Manager::dpkg ? std::string(text) : text::lower(text);
  };
  const std::uint32_t stem = hash_of_stem(name);
  const std::string wanted = fold(name);
  std::vector<RecordedFile> found;
  for (const std::uint32_t position :
       by_name_of_file_.get(wanted, [&] { return packages_that_may_have(files, name); })) {
    const InstalledPackage& package = packages_[position];
    const auto& by_stem = files_by_package_.get(position, [&] {
      std::unordered_map<std::uint32_t, std::vector<std::string>> own;
      for (std::string& path : files_of(files, package)) own[hash_of_stem(path)].push_back(std::move(path));
      return own;
    });
    const std::vector<std::string>* namesakes = value_at(by_stem, stem);
    if (!namesakes) continue;
    for (const std::string& path : *namesakes)
      if (const std::string own = fold(paths::file_name(path));
          name.ends_with('.') ? own.starts_with(wanted) : own == wanted)
        found.push_back({&package, path});
  }
  if (name.ends_with('.')) std::ranges::sort(found, {}, &RecordedFile::path);
  return found;
}

const PackageDatabase& database_at(const System& system, Manager manager, const std::string& home) {
  return *system.workspace->caches.get<Databases>().by_home.get(
      {manager, home}, [&] { return std::make_unique<PackageDatabase>(system, manager, home); });
}

std::vector<std::string> files_of(const FileSystem& files, const InstalledPackage& package) {
  std::vector<std::string> found;
  for_each_listed(files, package, [&](std::string_view written) {
    const std::string path = text::replace_all(written, "\\", "/");
    if (can_be_loaded(path, package.manager))
      found.push_back(paths::shorten(paths::join(package.home, text::trim(path, "/"))));
  });
  return found;
}

bool has_lost_a_binary(const FileSystem& files, const InstalledPackage& package) {
  return std::ranges::any_of(files_of(files, package), [&](const std::string& path) {
    return knowledge::is_named_as_binary(path) && !files.link_target(path) &&
           files.find(path).kind == EntryKind::absent;
  });
}

std::string python_of_site(const FileSystem& files, const std::string& site) {
  const std::string library = paths::parent(site);
  const std::string above = paths::parent(library);
  for (const std::string& python :
       {text::format("{}/bin/{}", paths::parent(above), paths::file_name(library)),
        above + "/Scripts/python.exe", above + "/python.exe"})
    if (files.find(python).is_file()) return python;
  return {};
}

std::string letters_of(std::string_view name) {
  std::string letters = text::lower(name);
  std::erase_if(letters, [](char c) { return !text::is_letter(c) && !text::is_digit(c); });
  return letters;
}

}  // namespace depscan
