#include "runtimes/runtimes.hpp"

namespace depscan::runtimes {

std::string_view dotnet(const Scenario& scenario) {
  const auto* pe = std::get_if<PeImage>(&scenario.image->own);
  if (!pe || pe->managed == ManagedCode::none) return {};
  return "it is a .NET assembly, whose references and P/Invoke targets are not followed";
}

}  // namespace depscan::runtimes
