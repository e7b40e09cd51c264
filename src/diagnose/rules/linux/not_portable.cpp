// ELF files that load on some systems and not on others.
#include "base/format.hpp"
#include "base/quote.hpp"
#include "diagnose/rules/rules.hpp"

namespace depscan::rules {
namespace {

// Without PT_GNU_STACK, x86 assumes the worst.
bool wants_executable_stack(const Image& image) {
  return image.elf().executable_stack.value_or(image.architecture.cpu == Cpu::x86 ||
                                               image.architecture.cpu == Cpu::x86_64);
}

bool refuses_executable_stack(const LoadGraph& graph) {
  return graph.libc_version >= Version{2, 41};
}

bool is_at_risk_for_its_stack(const LoadGraph& graph, const LoadedModule& module) {
  if (graph.loader != LoaderKind::glibc || module.pass.starts_process ||
      !wants_executable_stack(*module.image))
    return false;
  if (graph.program != no_module && wants_executable_stack(*graph[graph.program].image)) return false;
  return refuses_executable_stack(graph) || (!module.system && module.pass.importance != Importance::guess);
}

void describe_stack(const Inquiry& inquiry, const Group& group, Draft& draft) {
  const LoadGraph& graph = inquiry.graph;
  const LoadedModule& module = graph[group.first().module];
  draft.message =
      text::format("{} asks for an executable stack, which dlopen refuses from glibc 2.41 on{}", module.name,
                   refuses_executable_stack(graph) ? ", and this is " + graph.libc_version.text() : "");
  draft.loader_error = "cannot enable executable stack as shared object requires: Invalid argument";
  draft.remedies.push_back({"link it with -z noexecstack, or clear the flag",
                            "patchelf --clear-execstack " + quote::posix(inquiry.spelt(module.path))});
}

bool needs_small_pages(const LoadedModule& module) {
  constexpr std::uint64_t largest_arm64_page = 64 << 10;
  return module.image->architecture.cpu == Cpu::arm64 && !module.system &&
         module.image->elf().page_size < largest_arm64_page;
}

void describe_page_size(const Inquiry& inquiry, const Group& group, Draft& draft) {
  const LoadedModule& module = inquiry.graph[group.first().module];
  draft.message =
      text::format("{} is aligned for pages of {} KiB, so it will not load on ARM64 systems with larger ones",
                   module.name, module.image->elf().page_size >> 10);
  draft.loader_error = "ELF load command address/offset not page-aligned";
  draft.remedies.push_back({"link it with -z max-page-size=65536"});
}

}  // namespace

std::vector<Case> not_portable(const Inquiry& inquiry) {
  const LoadGraph& graph = inquiry.graph;
  std::vector<Case> cases;
  for (const ModuleId id : graph.target_first()) {
    if (!graph[id].image) continue;
    if (is_at_risk_for_its_stack(graph, graph[id]))
      cases.push_back(
          {fault_of(graph, Code::not_portable, id),
           {.words = describe_stack,
            .outlook = refuses_executable_stack(graph) ? Outlook::as_needed : Outlook::may_fail}});
    if (needs_small_pages(graph[id]))
      cases.push_back({fault_of(graph, Code::not_portable, id),
                       {.words = describe_page_size, .outlook = Outlook::may_fail}});
  }
  return cases;
}

}  // namespace depscan::rules
