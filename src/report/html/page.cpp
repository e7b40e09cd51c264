// One page that needs no other file: the findings, then a graph and a tree for each target.
#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "report/details.hpp"
#include "report/gaps.hpp"
#include "report/html/assets.hpp"
#include "report/html/markup.hpp"
#include "report/outline.hpp"

namespace depscan::report {
namespace {

std::string finding_html(const SharedFinding& shared, bool of_many, const Options& options) {
  const Finding& finding = *shared.finding;
  const bool excused = finding.suppression != Suppression::none;
  std::string out = text::format(R"(<article class="{}"><h3><b>{}{}</b> {} <small>{}, {}</small></h3><dl>)",
                                 excused ? "ignored" : name_of(finding.severity), excused ? "ignored " : "",
                                 name_of(finding.severity), escape_html(finding.message),
                                 name_of(finding.code), name_of(finding.cause));
  for (const Detail& detail : details_of(shared, of_many, options))
    out += text::format(
        "<dt>{}</dt><dd>{}</dd>", detail.label,
        detail.is_command ? "<code>" + escape_html(detail.text) + "</code>" : escape_html(detail.text));
  return out + "</dl></article>\n";
}

std::string tree_html(const TargetReport& target) {
  constexpr std::size_t deepest_nesting = 40;  // deeper rows are listed flat
  std::vector<Row> rows = outline(target, true);
  std::erase_if(rows, [](const Row& row) { return row.repeat && !row.at_fault; });
  std::string out = R"(<section class="tree">)";
  std::size_t open = 0;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Row& row = rows[index];
    for (; open > row.depth; --open) out += "</details>";
    const Module& module = target.modules[row.module];
    const std::string label = text::format(
        R"( class="{}"><span>{}</span> <small>{}</small>)", row.at_fault ? "fault" : "sound",
        escape_html(module.name), escape_html(row.depth == 0 ? module.path : describe_row(target, row)));
    if (index + 1 < rows.size() && rows[index + 1].depth > row.depth && row.depth < deepest_nesting) {
      out += text::format("<details{}><summary{}</summary>\n",
                          row.depth == 0 || row.leads_to_fault ? " open" : "", label);
      ++open;
    } else {
      out += text::format("<div{}</div>\n", label);
    }
  }
  for (; open > 0; --open) out += "</details>";
  return out + "</section>\n";
}

bool has_trouble(const TargetReport& target) {
  return std::ranges::any_of(target.findings,
                             [](const Finding& finding) { return finding.severity != Severity::note; });
}

}  // namespace

std::string escape_html(std::string_view raw) {
  std::string out;
  for (const char c : inert(raw))
    out += text::has("&<>\"'", {&c, 1}) ? text::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  return out;
}

std::string html(const Result& result, const Options& options) {
  const std::string title =
      escape_html(result.targets.empty() ? "nothing could be scanned" : verdict(result));
  std::string out = text::format(
      "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; "
      "script-src 'unsafe-inline'\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<title>depscan: {0}</title><style>{1}</style></head><body>\n<h1 class=\"{2}\">{0}</h1>\n",
      title, page_style, result.ok ? "passed" : "failed");
  for (const TargetError& error : result.errors)
    out += text::format("<article class=\"error\"><h3><b>not scanned</b> {}</h3></article>\n",
                        escape_html(error.path + " " + error.reason));
  for (const SharedFinding& shared : shared_findings(result.targets))
    out += finding_html(shared, result.targets.size() > 1, options);
  for (const Gap& gap : gaps_of(result, options.all))
    out += text::format("<article><h3><b>{}</b> {}</h3></article>\n", gap.label, escape_html(gap.text));

  constexpr std::size_t most_sound_graphs = 5;
  for (const TargetReport& target : result.targets) {
    if (result.targets.size() > most_sound_graphs && !has_trouble(target)) continue;
    out += text::format("<h2>{} <small>{}</small></h2>\n<div class=\"graph\">{}</div>\n",
                        escape_html(short_name(target)), escape_html(platform_of(target)), graph_svg(target));
    if (!target.assumptions.empty())
      out += text::format("<p class=\"assumed\">Assumed: {}.</p>\n",
                          escape_html(text::join(target.assumptions, "; ")));
  }
  out +=
      "<h2>All modules</h2>\n<input id=\"search\" type=\"search\" placeholder=\"Search names and paths\" "
      "aria-label=\"Search\"> <small id=\"matches\" role=\"status\"></small>\n";
  for (const TargetReport& target : result.targets) out += tree_html(target);
  return out +
         text::format(
             "<footer>depscan {}. Not visible to a scan: {}.</footer>\n<script>{}</script></body></html>\n",
             options.version, blind_spots, page_script);
}

}  // namespace depscan::report
