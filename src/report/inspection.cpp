#include "inspect/inspection.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "report/outline.hpp"
#include "report/terminal.hpp"

namespace depscan::report {
namespace {

std::string describe_need(const InspectedNeed& need, const Options& options) {
  std::vector<std::string> remarks;
  if (!describe(need.kind).empty()) remarks.emplace_back(describe(need.kind));
  if (!need.symbols.empty()) remarks.push_back(text::count(need.symbols.size(), "symbol"));
  if (!need.versions.empty())
    remarks.push_back(options.all || need.versions.size() == 1 ? text::join(need.versions, " ")
                                                               : "up to " + need.versions.back());
  return remarks.empty() ? need.name : text::format("{} ({})", need.name, text::join(remarks, ", "));
}

std::string kind_line(const Inspection& inspection) {
  if (inspection.holds_files)
    return inspection.kind + (inspection.architecture.empty() ? "" : ", " + inspection.architecture);
  if (inspection.format == Format::onnx) return "ONNX model";
  return text::format("{} {}, {}", text::upper(name_of(*inspection.format)), inspection.kind,
                      inspection.architecture);
}

}  // namespace

std::string inspection_text(const Inspection& inspection, const Options& options) {
  std::string out = paint(inspection.path, Ink::bold, options) + "\n";
  const auto line = [&](std::string_view label, std::string_view value) {
    if (!value.empty())
      out += "  " + paint(label, Ink::dim, options) + std::string(13 - label.size(), ' ') +
             paint(value, Ink::plain, options) + "\n";
  };
  const auto lines = [&](std::string_view label, const std::vector<std::string>& values, std::size_t most) {
    const std::size_t shown = options.all ? values.size() : std::min(values.size(), most);
    for (std::size_t index = 0; index < shown; ++index) line(index == 0 ? label : "", values[index]);
    if (shown < values.size())
      line("", text::format("and {} more, which --all shows", values.size() - shown));
  };

  line("kind", kind_line(inspection));
  for (const Variable& fact : inspection.facts) line(fact.name, fact.value);
  line("soname", inspection.soname);
  line("version", inspection.file_version);
  line("runs from", inspection.oldest_system);
  line("new enough", text::join(inspection.profiles, " "));
  line("processor", inspection.isa_level);
  line("interpreter", inspection.interpreter);
  line("rpath", inspection.rpath);
  line("runpath", inspection.runpath);
  line("build id", inspection.build_id);
  line("toolset", inspection.toolset);
  line("signer", inspection.signer.empty() ? "" : inspection.signer + " (not verified)");
  for (const InspectedNeed& need : inspection.needs) {
    line(&need == &inspection.needs.front() ? "needs" : "", describe_need(need, options));
    for (const std::string& symbol : need.symbols)
      if (options.all) line("", "  " + symbol);
  }
  lines("versions", inspection.versions, 10);
  lines("exports", inspection.exports, 10);
  std::vector<std::string> members;
  for (const InspectedMember& member : inspection.members)
    members.push_back(text::format("{} ({})", member.path, member.words));
  lines("files", members, 10);
  return out;
}

}  // namespace depscan::report
