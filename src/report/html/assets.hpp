// The page's style sheet and script. The script only ever compares text; it builds no markup.
#pragma once

#include <string_view>

namespace depscan::report {

constexpr std::string_view page_style = R"css(
:root { color-scheme: light dark; --page: #fff; --ink: #1c2128; --soft: #59636e; --line: #c8d0d8; --card: #f5f7f9;
  --error: #c4222d; --tint: #ffebe9; --warning: #8a5c00; --good: #1a7236; }
@media (prefers-color-scheme: dark) { :root { --page: #11151b; --ink: #e4e9ef; --soft: #9aa4af; --line: #414a55;
  --card: #1b212a; --error: #ff7b72; --tint: #3d1a1d; --warning: #e3b341; --good: #56d364; } }
body { margin: 2rem auto; max-width: 72rem; padding: 0 1rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; color: var(--good); } h1.doubtful { color: var(--warning); } h1.failed { color: var(--error); }
h2 { font-size: 1.15rem; margin-top: 2rem; } h3 { font-size: 1rem; margin: 0; } article p { margin: 0; }
header { display: flex; gap: .75rem; align-items: baseline; margin-bottom: .25rem; }
header b { text-transform: uppercase; font-size: .8rem; letter-spacing: .05em; margin-right: auto; }
header code { color: var(--soft); border: 1px solid var(--line); border-radius: 4px; padding: 0 .4rem; }
.places { margin-top: .5rem; } .places summary { cursor: pointer; color: var(--soft); } .places ol { margin: .25rem 0; }
small, dt, footer, .assumed { color: var(--soft); } small { font-size: inherit; font-weight: normal; }
code, svg text, .tree { font: 13px/1.7 ui-monospace, "DejaVu Sans Mono", Consolas, monospace; }
article { margin: .75rem 0; padding: .75rem 1rem; background: var(--card); border-left: 4px solid var(--line); border-radius: 4px; }
article.error { border-color: var(--error); } article.error b { color: var(--error); }
article.warning { border-color: var(--warning); } article.warning b { color: var(--warning); }
dl { display: grid; grid-template-columns: 4.5rem 1fr; gap: .15rem .5rem; margin: .5rem 0 0; } dl:empty { display: none; }
dl.scan { grid-template-columns: max-content 1fr; column-gap: 1rem; }
dd { margin: 0; } dd code { padding: .15rem .4rem; background: var(--page); border: 1px solid var(--line); user-select: all; }
.graph { overflow: auto; max-height: 36rem; }
svg rect { fill: var(--card); stroke: var(--line); } svg text { fill: var(--ink); }
svg path { fill: none; stroke: var(--line); stroke-width: 1.5; } svg path.later { stroke-dasharray: 5 4; }
svg path.way, svg .way rect, svg .fault rect { stroke: var(--error); stroke-width: 2; } svg .fault rect { fill: var(--tint); }
svg .folded rect { fill: none; stroke-dasharray: 3 3; } svg .folded text { fill: var(--soft); }
input { font: inherit; padding: .3rem .5rem; width: min(24rem, 90%); }
.tree { margin: .75rem 0; } .tree details > :not(summary) { margin-left: 1.4rem; }
.tree summary { cursor: pointer; } .tree div { padding-left: 1rem; } .tree .fault > span { color: var(--error); font-weight: bold; }
footer { margin-top: 2rem; }
)css";

constexpr std::string_view page_script = R"js(
const rows = [...document.querySelectorAll('.tree details, .tree div')];
const wasOpen = rows.map(row => row.open);
const labels = rows.map(row => (row.tagName === 'DIV' ? row : row.firstElementChild).textContent.toLowerCase());
document.getElementById('search').addEventListener('input', event => {
  const wanted = event.target.value.trim().toLowerCase();
  rows.forEach((row, index) => { row.hidden = wanted !== ''; row.open = wasOpen[index]; });
  let matches = 0;
  rows.forEach((row, index) => {
    if (wanted === '' || !labels[index].includes(wanted)) return;
    matches += 1;
    row.hidden = false;
    for (let above = row.parentElement; above.tagName === 'DETAILS'; above = above.parentElement) {
      above.hidden = false;
      above.open = true;
    }
  });
  document.getElementById('matches').textContent = wanted === '' ? '' : `${matches} found`;
});
)js";

}  // namespace depscan::report
