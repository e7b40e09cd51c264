// People read this before they send a snapshot, so it leaves nothing out.
#include "machines/snapshot/snapshot.hpp"

#include <unordered_set>

#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "scan/inspect/inspection.hpp"

namespace depscan {
namespace {

std::string what_is_held(const snapshot::HeldFile& file) {
  using snapshot::HeldKind;
  switch (file.kind) {
    case HeldKind::absent: return "known to be absent";
    case HeldKind::folder: return file.has_all_libraries ? "a folder, with its libraries" : "a folder";
    case HeldKind::listed_folder: return "a folder, with its libraries and subfolders";
    case HeldKind::link: return "a link to " + file.link;
    case HeldKind::binary: return "its facts";
    case HeldKind::setting: return "its content";
    case HeldKind::special:
    case HeldKind::name: break;
  }
  return "its name";
}

std::vector<Variable> facts_of_scan(const snapshot::Stored& stored) {
  const Machine& machine = stored.machine;
  const Result& result = stored.result;
  std::vector<Variable> facts{{"made by", "depscan " + stored.depscan_version},
                              {"machine", machine.release.empty() ? result.machine.system : machine.release},
                              {"kernel", machine.linux_kernel.empty() ? "" : machine.linux_kernel.text()},
                              {"processor", machine.processor.x86_64_level == 0
                                                ? ""
                                                : text::format("x86-64-v{}{}", machine.processor.x86_64_level,
                                                               machine.processor.intel ? ", by Intel" : "")},
                              {"user", machine.needs_sudo ? "not root" : ""},
                              {"works in", machine.working_folder},
                              {"arguments", text::join(result.arguments, " ")},
                              {"traced", result.trace ? text::join(result.trace->command, " ") : ""}};
  for (const Variable& variable : machine.environment)
    facts.push_back({"variable", variable.name + "=" + variable.value});
  for (const TargetReport& target : result.targets) {
    for (const Finding& finding : target.findings) {
      facts.push_back({"finding", finding.message});
      facts.push_back({"message", finding.explains});
    }
  }
  return facts;
}

// Of a cache, which is no text, the paths of the libraries that are not shown anyway.
void add_lines_of_setting(const std::string& content, const std::unordered_set<std::string>& shown,
                          std::vector<Variable>& facts) {
  const bool is_cache = text::has(content, {"\0", 1});
  for (const std::string_view line : text::words(content, {"\0\r\n", 3}))
    if (!is_cache || (line.starts_with('/') && line.find('/', 2) != std::string_view::npos &&
                      !shown.contains(std::string(paths::file_name(line)))))
      facts.push_back({"has line", std::string(text::trim(line))});
}

}  // namespace

Inspection inspect_snapshot(const Bytes& file) {
  using snapshot::HeldKind;
  const snapshot::Stored stored = snapshot::read(file);
  Inspection inspection{
      .holds_files = true, .kind = "snapshot", .facts = facts_of_scan(stored), .lists_all = true};
  std::vector<Variable>& facts = inspection.facts;
  std::unordered_set<std::string> shown(stored.result.arguments.begin(), stored.result.arguments.end());
  shown.insert(stored.depscan_version);
  for (const Variable& fact : facts) shown.insert(fact.value);
  for (const TargetReport& target : stored.result.targets) {
    inspection.members.push_back(
        {target.path, "a target, with " + text::count(target.findings.size(), "finding")});
    shown.insert(target.path);
  }
  for (const snapshot::HeldFile& held : stored.files) {
    inspection.members.push_back({held.path, what_is_held(held)});
    shown.insert({held.path, std::string(paths::file_name(held.path))});
  }

  for (std::string& words : snapshot::texts_in(stored))
    if (!shown.contains(words)) facts.push_back({"other text", std::move(words)});
  const auto binaries =
      static_cast<std::size_t>(std::ranges::count(stored.files, HeldKind::binary, &snapshot::HeldFile::kind));
  facts.push_back(
      {"holds", text::format("the names, versions, search paths, imports and exports of {}, and no code",
                             text::count(binaries, "binary", "binaries"))});
  std::unordered_set<std::string> members;
  for (const snapshot::HeldFile& held : stored.files) {
    if (held.kind == HeldKind::listed_folder || held.has_all_libraries)
      facts.push_back({"listed", held.path});
    if (held.kind != HeldKind::setting) continue;
    facts.push_back({"setting", held.path});
    if (members.insert(held.member).second)
      add_lines_of_setting(text::decode_file(snapshot::content_of(stored.members.at(held.member))), shown,
                           facts);
  }
  return inspection;
}

}  // namespace depscan
