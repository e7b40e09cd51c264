// Stands in for binary/lief in the program, which the linker then takes nothing of.
#include <dlfcn.h>

#include "cli/lief/module.hpp"

namespace depscan::lief {
namespace {

// Installed, or in the build tree. An RPATH would have every start search those folders for the C library.
void* open_module() {
  void* installed = ::dlopen("$ORIGIN/" DEPSCAN_LIEF_FOLDER "/" DEPSCAN_LIEF_MODULE, RTLD_LAZY);
  return installed ? installed : ::dlopen("$ORIGIN/lief/" DEPSCAN_LIEF_MODULE, RTLD_LAZY);
}

// Null when it is not there.
const Module* loaded_module() {
  static void* const handle = open_module();
  return handle ? static_cast<const Module*>(::dlsym(handle, module_symbol)) : nullptr;
}

void throw_again(const Failure& failure) {
  if (failure.is_out_of_memory) throw std::bad_alloc();
  if (failure.defect) throw ReadError(failure.defect->kind, failure.defect->predicate);
}

}  // namespace

bool is_built_in() {
  return loaded_module() != nullptr;
}

void read(Binary& binary) {
  const Module* module = loaded_module();
  if (!module)
    throw ReadError(DefectKind::unreadable, "cannot be read: " DEPSCAN_LIEF_MODULE " is not installed");
  throw_again(module->read(binary));
}

Provenance provenance(const Binary& binary) {
  Provenance found;
  if (const Module* module = loaded_module()) throw_again(module->provenance(binary, found));
  return found;
}

}  // namespace depscan::lief
