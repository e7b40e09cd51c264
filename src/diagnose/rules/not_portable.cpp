// ELF files that load on some systems and not on others.
#include "base/format.hpp"
#include "diagnose/rules/rules.hpp"
#include "diagnose/shell.hpp"

namespace depscan::rules {
namespace {

// Without PT_GNU_STACK, x86 assumes the worst.
bool wants_executable_stack(const Image& image) {
  return image.elf.executable_stack.value_or(image.architecture.cpu == Cpu::x86 ||
                                             image.architecture.cpu == Cpu::x86_64);
}

void check_stack(Diagnosis& diagnosis, ModuleId id) {
  const LoadGraph& graph = diagnosis.graph;
  const LoadedModule& module = graph[id];
  if (graph.loader != LoaderKind::glibc || module.pass.starts_process ||
      !wants_executable_stack(*module.image))
    return;
  if (graph.program != no_module && wants_executable_stack(*graph[graph.program].image)) return;
  const bool refused_here = graph.libc_version >= Version{2, 41};
  if (!refused_here && (module.system || module.pass.importance == Importance::guess)) return;
  Draft& draft = diagnosis.report(
      Code::not_portable, Cause::unknown,
      refused_here && module.pass.importance == Importance::required ? Severity::error : Severity::warning,
      id);
  draft.message =
      text::format("{} asks for an executable stack, which dlopen refuses from glibc 2.41 on{}", module.name,
                   refused_here ? text::format(", and this is {}", graph.libc_version.text()) : "");
  draft.loader_error = "cannot enable executable stack as shared object requires: Invalid argument";
  draft.remedies.push_back({"link it with -z noexecstack, or clear the flag",
                            "patchelf --clear-execstack " + quote::posix(diagnosis.spelt(module.path))});
}

void check_page_size(Diagnosis& diagnosis, ModuleId id) {
  constexpr std::uint64_t largest_arm64_page = 64 << 10;
  const LoadedModule& module = diagnosis.graph[id];
  const std::uint64_t page = module.image->elf.page_size;
  if (module.image->architecture.cpu != Cpu::arm64 || module.system || page >= largest_arm64_page) return;
  Draft& draft = diagnosis.report(Code::not_portable, Cause::unknown, Severity::warning, id);
  draft.message =
      text::format("{} is aligned for pages of {} KiB, so it will not load on ARM64 systems with larger ones",
                   module.name, page >> 10);
  draft.loader_error = "ELF load command address/offset not page-aligned";
  draft.remedies.push_back({"link it with -z max-page-size=65536"});
}

}  // namespace

void not_portable(Diagnosis& diagnosis) {
  if (diagnosis.graph.loader == LoaderKind::windows) return;
  for (ModuleId id = 0; id < diagnosis.graph.size(); ++id) {
    if (!diagnosis.graph[id].image) continue;
    check_stack(diagnosis, id);
    check_page_size(diagnosis, id);
  }
}

}  // namespace depscan::rules
