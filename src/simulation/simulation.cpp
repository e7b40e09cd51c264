#include "simulation/simulation.hpp"

#include "base/containers.hpp"
#include "base/paths.hpp"

namespace depscan {
namespace {

Process started(Launch launch, const Start& start) {
  Process process(std::move(launch));
  process.apply(start);
  return process;
}

Process load_target(const Scenario& scenario, const Host& host, const StartedHosts& hosts) {
  const std::string& program = host.setup.program;
  Launch launch{scenario.system, scenario.settings, host.setup,
                program.empty() ? scenario.image : scenario.system.image_at(program)};
  if (is_program(*scenario.image)) return started(std::move(launch), {scenario.target, Start::Role::target});

  Process process = program.empty() ? started(std::move(launch), {scenario.target, Start::Role::stand_in})
                                    : Process(hosts.get(launch));
  process.apply(Open{.opener = process.graph().program,
                     .name = std::string(paths::file_name(scenario.target)),
                     .folder = paths::parent(scenario.target),
                     .pass = {.phase = Phase::load},
                     .on_failure = OnFailure::carry_on,
                     .is_target = true,
                     .search = host.manners.search});
  return process;
}

}  // namespace

const Process& StartedHosts::get(const Launch& launch) const {
  return processes_.get(launch.host, [&] {
    return started(launch, {launch.host.program, Start::Role::host});
  });
}

std::vector<std::string> Simulation::assumptions(const Scenario& scenario) const {
  std::vector<std::string> all{host.assumption};
  append(all, process.graph().assumptions);
  all.emplace_back(runtimes::dotnet(scenario));
  std::erase(all, "");
  return all;
}

Simulation simulate(const Scenario& scenario, const StartedHosts& hosts) {
  Host host = choose_host(scenario);
  Process process = load_target(scenario, host, hosts);
  const LoadGraph& graph = process.graph();
  if (graph[graph.target].status == Status::found && !is_statically_linked(*scenario.image)) {
    // From the most certain to the least, so that each library is first met where it matters most.
    Events events(scenario, process);
    if (host.run) host.run(events);
    runtimes::required_names(host, events);
    events.follow_openers();
    if (!host.run) runtimes::guesses(host, events);
  }
  return {std::move(host), std::move(process)};
}

}  // namespace depscan
