// Content decides what is a binary. A name such as libfoo.so only makes other content a fault.
#include "scan/discover/inventory.hpp"

#include <map>
#include <mutex>
#include <unordered_set>
#include <utility>

#include "archive/image_layers.hpp"
#include "archive/open.hpp"
#include "archive/zip.hpp"
#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "base/paths.hpp"
#include "base/shortage.hpp"
#include "base/text.hpp"
#include "binary/sniff.hpp"
#include "knowledge/file_names.hpp"
#include "knowledge/plugin_hosts.hpp"
#include "loader/platforms.hpp"

namespace depscan {
namespace {

// A program on Unix has no ending, or a version, or one of these.
constexpr std::string_view program_endings = "#* x86_64 x86 x64 arm64 aarch64 bin run elf out appimage";
// Beside those of archives. Deeper in a folder, an empty one is as likely a log.
constexpr std::string_view download_names = "*.run *.pkg *.gem *.apk *.msix *.vsix *.gz *.xz *.bz2  *.zst";

// A part of a folder's listing, as work for one thread.
struct Batch {
  std::string folder;
  std::span<const FolderItem> items;
};

// The platform whose binaries have names like this one, or null.
const Platform* platform_by_name(std::string_view name, std::string_view Conventions::*patterns) {
  for (const Platform* platform : all_platforms())
    if (text::matches_any_pattern(platform->conventions.*patterns, name)) return platform;
  return nullptr;
}

// Most files of most folders have one of these endings, which no name of a binary, model or archive has.
bool has_everyday_ending(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return dot != std::string_view::npos &&
         text::is_any(name.substr(dot + 1),
                      {"py", "pyc", "h", "hpp", "pyi", "js", "json", "txt", "html", "png", "svg", "c", "cuh",
                       "cmake", "md", "css", "mo", "pm", "rb"});
}

bool is_named_like_program(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return dot == std::string_view::npos || text::matches_any_pattern(program_endings, name.substr(dot + 1));
}

Item with_role(ItemRole role, Item item, Defect defect = {}) {
  item.role = role;
  item.defect = std::move(defect);
  return item;
}

Item skipped(Item item, std::string_view reason) {
  return with_role(ItemRole::skipped, std::move(item), {DefectKind::other_kind, std::string(reason)});
}

Item unopened(Item item, std::string_view reason) {
  item.unopened = Unopened::other_kind;
  return skipped(std::move(item), reason);
}

// The folder lists the file, so "absent" means that it could not be reached.
Defect why_unopened(const ReadError& error) {
  if (error.kind() != DefectKind::absent) return {error.kind(), error.what()};
  return {DefectKind::unreadable, "cannot be read: its path is too long, or it has just been removed"};
}

class Examiner {
 public:
  Examiner(const Context& context, const FileSystem& files, const std::string& top)
      : context_(context), files_(files), real_top_(files.real_path(top)), top_size_(top.size()) {}

  // One file that is too large to map must not cost the report on the others.
  Item examine(const std::string& path, ItemKind kind, const FileSystem::Peek& peek) const {
    try {
      return examine_by_name(path, kind, peek);
    } catch (const std::bad_alloc& shortage) {
      return with_role(ItemRole::unreadable, item_at(path),
                       {DefectKind::unreadable, not_scanned_for(shortage)});
    }
  }

 private:
  Item examine_by_name(const std::string& path, ItemKind kind, const FileSystem::Peek& peek) const {
    const std::string spelt(paths::file_name(path));
    const bool is_everyday = kind == ItemKind::file && has_everyday_ending(spelt);
    const std::string name = is_everyday ? "" : text::lower(spelt);
    // A link may lead to a device, which must not be opened.
    if (kind == ItemKind::link && !files_.find(path).is_file()) return examine_link(item_at(path), name);
    // macOS keeps the attributes of a.zip in ._a.zip.
    if (name.starts_with("._") && files_.read_text(path, 4) == std::string_view("\0\x05\x16\x07", 4))
      return {};
    if (const Platform* named = is_everyday ? nullptr : platform_by_name(name, &Conventions::binary_names))
      return examine_binary(item_at(path, named->conventions.format), Claim::name);
    try {
      const std::string start = kind == ItemKind::link ? peek_through_link(path) : peek(spelt);
      if (is_everyday && !starts_like_binary(start) && !starts_like_archive(start) &&
          compressed_head_size(spelt, start) == 0)
        return {};
      return examine_by_content(path, text::lower(spelt), start);
    } catch (const ReadError& error) {
      // Most members that cannot be unpacked are no binaries at all.
      if (error.kind() == DefectKind::not_held) return {};
      const bool only_packed = error.kind() == DefectKind::unsupported && !name.ends_with(".onnx");
      Item item = item_at(path);
      const bool may_be_code = item.entry.executable.value_or(is_named_like_program(name)) ||
                               is_named_as_binary(name) || is_named_as_archive(name);
      if (!is_everyday && may_be_code) item.unopened = Unopened::packed_program;
      return with_role(only_packed ? ItemRole::skipped : ItemRole::unreadable, std::move(item),
                       why_unopened(error));
    }
  }

  // Why a file is taken for a binary.
  enum class Claim { name, hint, magic, short_magic };

  Item item_at(const std::string& path, Format format = {}) const {
    return {.path = path, .entry = files_.find(path), .format = format};
  }

  // Only the whole path shows where a link leads inside a root or an archive.
  std::string peek_through_link(const std::string& link) const {
    const std::string path = files_.find(link).path;
    return files_.peek_in(paths::parent(path), archive_telling_size)(std::string(paths::file_name(path)));
  }

  Item examine_link(Item item, std::string_view name) const {
    if (item.entry.is_folder())
      return paths::is_within(files_.real_path(item.path), real_top_)
                 ? Item()
                 : skipped(std::move(item), "is a link to a folder elsewhere, and is not followed");
    if (item.entry.kind == EntryKind::special) return {};
    const Defect& defect = *context_.workspace().binaries.read(files_, item.entry).defect;
    if (item.entry.kind == EntryKind::denied) return with_role(ItemRole::unreadable, std::move(item), defect);
    if (name.ends_with(".onnx")) return with_role(ItemRole::model, std::move(item));
    if (is_named_as_archive(name)) return with_role(ItemRole::archive, std::move(item));
    const Platform* platform = platform_by_name(name, &Conventions::binary_names);
    if (!platform)
      return is_named_like_program(name) || platform_by_name(name, &Conventions::likely_binary_names)
                 ? skipped(std::move(item), defect.predicate)
                 : Item();
    item.format = platform->conventions.format;
    // Distributions leave libfoo.so dangling when the package with libfoo.so.1 is not installed.
    return with_role(text::matches_any_pattern("lib*.so", name) ||
                             (name.ends_with(".dylib") && std::ranges::count(name, '.') == 1)
                         ? ItemRole::skipped
                         : ItemRole::broken,
                     std::move(item), defect);
  }

  // Most files are of no interest, and are spared even the status call.
  Item examine_by_content(const std::string& path, std::string_view name, std::string_view start) const {
    if (const std::optional<Format> format = format_by_magic(start)) {
      Item item =
          examine_binary(item_at(path, *format), start.starts_with("MZ") ? Claim::short_magic : Claim::magic);
      // An AppImage that ends inside its first program is a damaged archive.
      if (item.role == ItemRole::broken && is_app_image(name, start)) item.role = ItemRole::archive;
      return item;
    }

    if (name.ends_with(".onnx")) return with_role(ItemRole::model, item_at(path));
    if (is_failed_download_at_top(path, name, start)) return with_role(ItemRole::archive, item_at(path));
    if (is_named_as_unopened_archive(name) || starts_like_unopened_archive(start))
      return unopened(item_at(path), "is a kind of archive that depscan does not open");
    if (starts_like_archive(start) || is_named_as_archive(name) ||
        may_be_compressed_tar(files_, path, start) || (start.starts_with("#!") && carries_zip(path, name)))
      return with_role(ItemRole::archive, item_at(path));
    if (start.starts_with("#!") && name.ends_with(".run"))
      return unopened(item_at(path), "is an installer that depscan does not open");
    // app.gz, but not changelog.txt.gz.
    if (const std::string_view inner = name.substr(0, name.rfind('.'));
        knowledge::is_named("*.gz *.xz *.bz2 *.zst", name) && is_at_top(path) &&
        (!text::has(inner, ".") || is_named_as_binary(inner)))
      return unopened(item_at(path), "is a compressed file that depscan does not open");

    if (const Platform* likely = platform_by_name(name, &Conventions::likely_binary_names))
      return examine_binary(item_at(path, likely->conventions.format), Claim::hint);
    if (start.starts_with("#!") || !is_named_like_program(name)) return {};
    // On Linux, an executable file without an ending or a #! line should have been a program.
    Item item = item_at(path, platform_for(OperatingSystem::gnu_linux).conventions.format);
    if (item.entry.executable == true) return examine_binary(std::move(item), Claim::hint);
    return is_lfs_pointer(start) ? unopened(std::move(item), "is a Git LFS pointer, perhaps to a program")
                                 : Item();
  }

  bool is_at_top(const std::string& path) const { return paths::parent(path).size() == top_size_; }

  bool is_failed_download_at_top(const std::string& path, std::string_view name,
                                 std::string_view start) const {
    return is_at_top(path) &&
           (is_named_as_unopened_archive(name) || text::matches_any_pattern(download_names, name)) &&
           is_failed_download(start);
  }

  // As pex and zipapp make them.
  bool carries_zip(const std::string& script, std::string_view name) const {
    constexpr std::uint64_t smallest_with_native_code = 1 << 10;
    if (!is_named_like_program(name) && !text::matches_any_pattern("*.pex *.par *.sh", name)) return false;
    const Entry entry = files_.find(script);
    return entry.size >= smallest_with_native_code && ends_in_zip(files_.read(entry).view);
  }

  Item examine_binary(Item item, Claim claim) const {
    if (text::matches_any_pattern(knowledge::launcher_templates, item.path))
      return skipped(std::move(item), "is a template for launchers, which packaging tools only copy");
    const Reading& reading = context_.workspace().binaries.read(files_, item.entry);
    if (!reading.binary) {
      const Defect defect = why_unopened(ReadError(reading.defect->kind, reading.defect->predicate));
      const bool is_data = knowledge::is_test_data(std::string_view(item.path).substr(top_size_));
      if (defect.kind == DefectKind::empty && is_data)
        return skipped(std::move(item), "is empty, and lies among the data of tests");
      if (defect.kind == DefectKind::other_kind && claim == Claim::name && !is_data &&
          starts_with_zeros(files_.read_text(item.path, telling_size).value_or("")))
        return with_role(
            ItemRole::broken, std::move(item),
            {DefectKind::corrupt, "starts with nothing but zeros, as an unfinished download does"});
      return with_role(role_of_non_binary(defect.kind, claim), std::move(item), defect);
    }
    item.binary = reading.binary.get();
    item.format = item.binary->format();
    const Platform& platform = *platform_for(item.format);
    if (const std::optional<std::string_view> system = platform.other_system_of(*item.binary))
      return skipped(std::move(item), text::format("is built for {}", *system));
    if (const std::optional<std::string_view> reason = platform.why_never_loaded(*item.binary))
      return skipped(std::move(item), *reason);
    const ItemRole role = is_program(*item.binary) ? ItemRole::program : ItemRole::library;
    return with_role(role, std::move(item));
  }

  static ItemRole role_of_non_binary(DefectKind defect, Claim claim) {
    switch (defect) {
      case DefectKind::unreadable:
      case DefectKind::unsupported: return ItemRole::unreadable;
      case DefectKind::not_held: return ItemRole::skipped;
      case DefectKind::bad_checksum: return ItemRole::broken;
      case DefectKind::truncated:
      case DefectKind::corrupt:
      case DefectKind::lfs_pointer:
      case DefectKind::flattened_link:
        return claim == Claim::short_magic ? ItemRole::none : ItemRole::broken;  // any text may start "MZ"
      case DefectKind::empty:
      case DefectKind::web_page: return claim == Claim::name ? ItemRole::broken : ItemRole::skipped;
      case DefectKind::linker_script: return ItemRole::none;
      default: return claim == Claim::name ? ItemRole::skipped : ItemRole::none;
    }
  }

  const Context& context_;
  const FileSystem& files_;
  std::string real_top_;
  std::size_t top_size_;
};

// The path is the one that a report gives within the folder or archive. A glob may end in a slash.
bool is_excluded(const Request& request, const FileSystem& files, const std::string& top,
                 const std::string& path) {
  if (request.exclude.empty()) return false;
  const std::string stored = files.stored_path(path);
  const std::string inside(paths::below(stored, files.stored_path(top)));
  return std::ranges::any_of(request.exclude, [&](const std::string& typed) {
    const std::string glob = text::replace_all(typed.substr(typed.starts_with("./") ? 2 : 0), "\\", "/");
    return text::matches_glob(glob, inside) ||
           (glob.ends_with('/') && text::matches_glob(glob, inside + "/"));
  });
}

bool is_folder_of_images(const FileSystem& files, const std::string& folder,
                         const std::vector<FolderItem>& listing) {
  const auto has = [&](const char* name) {
    return std::ranges::binary_search(listing, name, {}, &FolderItem::name);
  };
  // skopeo's `dir:` has a version, and an old `docker save` its repositories.
  return (has("oci-layout") || (has("manifest.json") && (has("version") || has("repositories")))) &&
         holds_container_images(files, folder);
}

// Adds to `items` the folders that cannot be read.
std::vector<Batch> files_below(const Request& request, const FileSystem& files, const std::string& top,
                               std::vector<Item>& items) {
  constexpr std::size_t batch_size = 32;
  std::vector<Batch> found;
  if (files.find(top).kind == EntryKind::absent) return found;
  for (std::vector<std::string> level{top}; !level.empty();) {
    parallel_for(level.size(), request.jobs, [&](std::size_t index) { files.list(level[index]); });
    for (const std::string& folder : std::exchange(level, {})) {
      const std::vector<FolderItem>& listing = files.list(folder);
      if (is_folder_of_images(files, folder, listing)) {
        items.push_back(with_role(ItemRole::images, {.path = folder, .entry = files.find(folder)}));
        continue;
      }
      if (const auto error = listing.empty() ? files.listing_error(folder) : std::nullopt)
        items.push_back(with_role(ItemRole::unreadable, {.path = folder, .entry = {{}, folder}},
                                  {DefectKind::unreadable, "cannot be read: " + *error}));
      for (std::size_t start = 0; start < listing.size(); start += batch_size)
        found.push_back(
            {folder, std::span(listing).subspan(start, std::min(batch_size, listing.size() - start))});
      for (const FolderItem& item : listing) {
        if (item.kind != ItemKind::folder || item.name == ".git") continue;
        if (std::string path = paths::join(folder, item.name); !is_excluded(request, files, top, path))
          level.push_back(std::move(path));
      }
    }
  }
  return found;
}

}  // namespace

Inventory::Inventory(const Context& context, const FileSystem& files, const std::string& folder) {
  const std::vector<Batch> batches = files_below(context.request(), files, folder, items_);
  const Examiner examiner(context, files, folder);
  std::mutex mutex;
  // Real names come before links, so that a file is reported under its own.
  std::map<std::pair<ItemKind, std::string>, Item> examined;
  context.expect_work(batches.size());
  parallel_for(batches.size(), context.request().jobs, [&](std::size_t index) {
    const FileSystem::Peek peek = files.peek_in(batches[index].folder, archive_telling_size);
    for (const auto& [name, kind] : batches[index].items) {
      if (kind != ItemKind::file && kind != ItemKind::link) continue;
      const std::string path = paths::join(batches[index].folder, name);
      if (is_excluded(context.request(), files, folder, path)) continue;
      if (Item item = examiner.examine(path, kind, peek); item.role != ItemRole::none) {
        item.placement = placement_of(files, item.entry);
        const std::lock_guard lock(mutex);
        examined.try_emplace({kind, path}, std::move(item));
      }
    }
    context.finish_work();
  });
  std::unordered_set<Placement, PlacementHash> seen;
  items_.reserve(items_.size() + examined.size());
  for (auto& [name, item] : examined)
    if (seen.insert(item.placement).second) items_.push_back(std::move(item));
  std::ranges::sort(items_, {}, &Item::path);
}

std::vector<const Item*> Inventory::with_role(ItemRole role) const {
  std::vector<const Item*> found;
  for (const Item& item : items_)
    if (item.role == role) found.push_back(&item);
  return found;
}

bool is_named_as_binary(std::string_view name) {
  const std::string lower = text::lower(name);
  return platform_by_name(lower, &Conventions::binary_names) ||
         platform_by_name(lower, &Conventions::likely_binary_names);
}

}  // namespace depscan
