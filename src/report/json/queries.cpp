// The JSON of `depscan why` and `depscan inspect`.
#include "inspect/inspection.hpp"
#include "report/json/document.hpp"
#include "report/why.hpp"

namespace depscan::report {

std::string why_json(const Result& result, const std::string& name) {
  Json needs = Json::array();
  for (const TargetReport& target : result.targets) {
    for (Reason& reason : reasons_for(target, name)) {
      const Module& module = target.modules[reason.need->module];
      reason.chain.push_back(reason.need->name);
      needs.push_back({{"target", target.path},
                       {"chain", reason.chain},
                       {"kind", name_of(reason.need->kind)},
                       {"status", name_of(module.status)},
                       {"path", or_null(module.path)},
                       {"tried", attempts_json(*reason.need)}});
    }
  }
  return to_text({{"schema_version", schema_version}, {"name", name}, {"needs", needs}});
}

std::string inspection_json(const Inspection& inspection) {
  Json needs = Json::array();
  for (const InspectedNeed& need : inspection.needs)
    needs.push_back({{"name", need.name},
                     {"kind", name_of(need.kind)},
                     {"versions", need.versions},
                     {"symbols", need.symbols}});
  Json facts = Json::array();
  for (const Variable& fact : inspection.facts) facts.push_back({{"name", fact.name}, {"value", fact.value}});
  Json files = Json::array();
  for (const InspectedMember& member : inspection.members)
    files.push_back({{"path", member.path}, {"is", member.words}});
  return to_text({{"schema_version", schema_version},
                  {"path", inspection.path},
                  {"format", inspection.format ? Json(name_of(*inspection.format)) : Json()},
                  {"arch", inspection.architecture},
                  {"kind", inspection.kind},
                  {"soname", or_null(inspection.soname)},
                  {"version", or_null(inspection.file_version)},
                  {"oldest_system", or_null(inspection.oldest_system)},
                  {"interpreter", or_null(inspection.interpreter)},
                  {"rpath", or_null(inspection.rpath)},
                  {"runpath", or_null(inspection.runpath)},
                  {"build_id", or_null(inspection.build_id)},
                  {"toolset", or_null(inspection.toolset)},
                  {"signer", or_null(inspection.signer)},
                  {"needs", needs},
                  {"versions", inspection.versions},
                  {"exports", inspection.exports},
                  {"isa_level", or_null(inspection.isa_level)},
                  {"profiles", inspection.profiles},
                  {"facts", facts},
                  {"files", files}});
}

}  // namespace depscan::report
