#include "report/json/baseline.hpp"

#include "base/enums.hpp"
#include "base/format.hpp"
#include "depscan/scan.hpp"
#include "report/json/document.hpp"

namespace depscan::report {
namespace {

// nlohmann_json's messages begin with an identifier in square brackets.
std::string reason_of(const nlohmann::json::exception& error) {
  const std::string message = error.what();
  return message.substr(message.find("] ") + 2);
}

std::optional<KnownFinding> known_finding(KnownFinding known, const nlohmann::json& finding) {
  const std::optional<Code> code = value_named<last_code>(finding.at("code").get<std::string>());
  if (!code) return std::nullopt;  // from a later release
  const std::optional<Severity> severity = value_named<Severity::error>(finding.value("severity", "error"));
  known.code = *code;
  known.severity = severity.value_or(Severity::error);
  known.names = {finding.at("name").get<std::string>()};
  if (finding.contains("names")) known.names = finding["names"].get<std::vector<std::string>>();
  return known;
}

}  // namespace

std::vector<KnownFinding> read_baseline(const std::string& utf8) {
  std::vector<KnownFinding> baseline;
  std::string place;
  try {
    const nlohmann::json report = nlohmann::json::parse(utf8);
    if (!report.contains("schema_version") || !report.contains("targets") || !report["targets"].is_array())
      throw RequestError("is not a depscan report; make one with --json");
    if (report["schema_version"].get<int>() > schema_version)
      throw RequestError("comes from a newer depscan, whose reports this one cannot read");
    for (std::size_t index = 0; index < report["targets"].size(); ++index) {
      place = text::format("targets[{}]: ", index);
      const nlohmann::json& target = report["targets"][index];
      const nlohmann::json& findings = target.at("findings");
      KnownFinding sound{.target = target.at("path").get<std::string>()};
      if (target.contains("within") && target["within"].is_string()) sound.within = target["within"];
      sound.profile = target.value("profile", "");
      // Even without findings, the entry keeps a namesake's from being taken for this target's.
      baseline.push_back(sound);
      for (const nlohmann::json& finding : findings)
        if (auto known = known_finding(sound, finding)) baseline.push_back(std::move(*known));
    }
  } catch (const nlohmann::json::exception& error) {
    throw RequestError(text::format("is not a valid report: {}{}", place, reason_of(error)));
  }
  return baseline;
}

}  // namespace depscan::report
