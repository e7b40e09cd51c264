// The steps from a loader's faults to findings, in their order. Each is a pure function of its arguments.
#pragma once

#include "diagnose/excuses.hpp"
#include "diagnose/inquiry.hpp"

namespace depscan {

// 1. causes.cpp: asks the rules about each fault, and runs the checks of what loaded.
std::vector<Case> find_causes(const Inquiry& inquiry);

// 2. severity.cpp: the one place that decides how grave a case is.
std::vector<Case> set_severities(const Inquiry& inquiry, std::vector<Case> cases);
// What it would be if nothing were known of the cause.
Severity severity_by_need(const Fault& fault);

// 3. excuses.cpp: marks what --ignore or the baseline excuses. A case that is only partly excused is split.
std::vector<Case> excuse(const Inquiry& inquiry, const Excuses& excuses, std::vector<Case> cases);

// 4. diagnose.cpp: the most severe first, and then by the order of the rules.
std::vector<Group> group_by_cause(std::vector<Case> cases);

// 5. diagnose.cpp
Draft put_in_words(const Inquiry& inquiry, const Group& group);
// circumstances.cpp: adds what holds whatever the rule: what the file is for, who preloads it, and whose it
// is.
void add_circumstances(const Inquiry& inquiry, const Group& group, Draft& draft);

}  // namespace depscan
