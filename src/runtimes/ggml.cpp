// ggml's back ends, which it tries one by one and drops in silence. From ggml-backend-reg.cpp.
#include "base/containers.hpp"
#include "base/format.hpp"
#include "base/paths.hpp"
#include "base/text.hpp"
#include "runtimes/runtimes.hpp"

namespace depscan::runtimes {
namespace {

// It looks beside the program. Bindings and distributions name a folder that goes with the library's.
std::vector<std::string> back_end_folders(const Events& events, const std::string& own) {
  std::vector<std::string> folders{own};
  if (!events.program_folder().empty()) add_once(folders, events.program_folder());
  for (const std::string_view pattern : text::words("ggml ggml/backends* ../libexec ../libexec/ggml"))
    append(folders, events.files().expand(own, pattern));
  return folders;
}

}  // namespace

void ggml(ModuleId opener, Events& events) {
  const LoadedModule& library = events.graph()[opener];
  if (!exports_name(*library.image, "ggml_backend_load_all")) return;
  const std::string name = original_name_of(library);
  const std::string pattern = name.ends_with(".dll") ? "ggml-*.dll" : "libggml-*.so";
  const std::string own = paths::parent(events.files().real_path(library.opened_as));
  std::vector<Open> for_processor;
  const Part part{.role = "a back end of ggml",
                  .symptom = "the device is not listed, and the model runs without it"};
  std::vector<std::string> files = events.system().locate_list(events.system().variable("GGML_BACKEND_PATH"));
  for (const std::string& folder : back_end_folders(events, own))
    append(files, events.files().expand(folder, pattern));
  for (const std::string& path : files) {
    const Image* image = events.system().image_at(path);
    if (image && !exports_name(*image, "ggml_backend_init")) continue;
    if (text::has(paths::file_name(path), "ggml-cpu")) {
      for_processor.push_back(by_path(path, Importance::optional, opener));
    } else {
      events.yield(by_path(path, Importance::optional, opener), part);
    }
  }

  // A caller may pass a folder of its own, unless it is a program that was shipped with the library.
  const Importance importance =
      own == events.program_folder() ? events.essential_to(opener) : Importance::expected;
  const Part processor{
      .role = "ggml's back end for the processor",
      .symptom = "no backends are loaded",
      .absence = text::format("{} has no back end for the processor beside it", library.name),
      .remedies = {
          {text::format("ship the {} files of the same build", text::replace_all(pattern, "*", "cpu*"))}}};
  events.yield_alternatives(for_processor, importance, processor);
  const auto is_linked = [](const Need& need) { return text::has(need.name, "ggml-cpu"); };
  if (for_processor.empty() && std::ranges::none_of(library.needs, is_linked))
    events.yield(by_path(paths::join(own, text::replace_all(pattern, "*", "cpu")), importance, opener),
                 processor);
}

}  // namespace depscan::runtimes
