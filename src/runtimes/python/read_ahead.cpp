#include "runtimes/python/read_ahead.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"
#include "runtimes/python/source/syntax.hpp"

namespace depscan::python {
namespace {

// Those at the top of a module, and in a `try` there. Any other is too likely never to run.
void collect_imports(Block block, std::vector<Statement>& imports, bool is_top) {
  using Kind = Statement::Kind;
  while (!block.empty()) {
    const Block first = take_first(block);
    const Kind kind = kind_of(first.front().text);
    if (kind == Kind::try_clause && is_top) collect_imports(body_of(first), imports, false);
    if (kind != Kind::import && kind != Kind::import_from) continue;
    if (Statement statement = parse_statement(first.front()); statement.kind != Kind::invalid)
      imports.push_back(std::move(statement));
  }
}

}  // namespace

SourcesAhead::SourcesAhead(const System& system, const Installation& python)
    : system_(system),
      python_(python),
      path_(python.first_folders),
      ahead_(system.files().may_be_read_ahead(python.prefix) ? system.workspace->jobs : 1) {
  path_.insert(path_.end(), python.standard_folders.begin(), python.standard_folders.end());
  path_.insert(path_.end(), python.site_folders.begin(), python.site_folders.end());
}

void SourcesAhead::begin(const Location& module) {
  if (!ahead_.is_wanted() || module.kind != Location::Kind::source) return;
  if (const std::lock_guard lock(mutex_); !begun_.insert(module.file).second) return;
  ahead_.add([this, file = module.file] { read_imports_of(file); });
}

void SourcesAhead::read_imports_of(const std::string& file) {
  std::vector<Statement> statements;
  if (const Source* source = source_of(system_, file)) collect_imports(source->lines(), statements, true);
  std::vector<Import> imports;
  for (const Statement& statement : statements) {
    if (statement.kind == Statement::Kind::import) {
      for (const Alias& alias : statement.aliases) imports.push_back({alias.name});
      continue;
    }
    const std::size_t dots = std::min(statement.name.find_first_not_of('.'), statement.name.size());
    Import& import = imports.emplace_back(Import{statement.name.substr(dots), {}, dots > 0 ? file : ""});
    for (std::size_t up = 0; up < dots; ++up) import.from = paths::parent(import.from);
    for (const Alias& alias : statement.aliases) import.members.push_back(alias.name);
  }
  // The task that is added last is taken first, so this keeps the order of the walk.
  for (auto import = imports.rbegin(); import != imports.rend(); ++import) read(*import);
}

void SourcesAhead::read(const Import& import) {
  std::vector<std::string> folders = import.from.empty() ? path_ : std::vector{import.from};
  std::vector<Location> modules;
  for (const std::string_view part : text::words(import.name, "."))
    folders = modules.emplace_back(find_module(system_, python_, folders, part)).folders;
  for (const std::string& member : import.members)
    if (!folders.empty()) modules.push_back(find_module(system_, python_, folders, member));
  for (auto module = modules.rbegin(); module != modules.rend(); ++module) begin(*module);
}

}  // namespace depscan::python
