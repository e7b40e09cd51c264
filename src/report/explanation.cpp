// `depscan explain`.
#include "base/enums.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "logs/log_reader.hpp"
#include "report/advice.hpp"
#include "report/words.hpp"

namespace depscan::report {
namespace {

// What people remember of a message, where that is too little for its wording to be known.
constexpr auto catchwords = std::to_array<std::pair<std::string_view, Code>>({
    {"*glibc_#* *glibcxx_#* *cxxabi_#* *version*not?found*", Code::missing_version},
    {"*undefined?symbol* *symbol?not?found* *symbol?lookup* *entry?point*", Code::missing_symbol},
    {"*library?not?loaded* *image?not?found* *shared?librar*", Code::missing_library},
    {"*static?tls* *exec?format* *code?signature*", Code::unusable_library},
    {"*bad?interpreter*", Code::missing_interpreter},
    {"*no?module?named* *modulenotfound*", Code::missing_module},
});

std::string paragraph(std::string_view title, const Advice& advice) {
  return text::format("{}: {}\n  usual causes  {}\n  next step     {}\n", inert(title), advice.meaning,
                      advice.usual_causes, advice.next_step);
}

std::string paragraph(std::string_view title, const knowledge::Trouble& trouble) {
  return paragraph(title,
                   Advice{text::format("{}.", trouble.meaning), trouble.usual_causes, trouble.next_step});
}

std::string spelling_of(const knowledge::ErrorNumber& number) {
  return number.number > 0xffff ? text::format("{:#x}", number.number) : std::to_string(number.number);
}

std::string on_number(const knowledge::ErrorNumber& number) {
  std::string out =
      paragraph(text::format("Windows error {} ({})", spelling_of(number), number.name), *number.trouble);
  if (number.number == 126 || number.number == 127)
    out += text::format(
        "As the exit status of a Unix shell, it means that a command {}. `depscan --command NAME` finds "
        "out.\n",
        number.number == 126 ? "cannot be executed" : "or one of its libraries was not found");
  return out;
}

template <auto Last>
std::string meanings(std::string_view heading) {
  std::string out = text::format("{}\n", heading);
  for (const auto value : values_up_to<Last>())
    out += text::format("  {:<21}{}\n", name_of(value), advice_on(value).meaning);
  return out;
}

std::string overview() {
  std::string out = meanings<last_code>("A finding's code says what goes wrong:") +
                    meanings<last_cause>("\nIts cause says why:") + "\nWindows' error numbers:\n";
  for (const knowledge::ErrorNumber& number : knowledge::error_numbers())
    out += text::format("  {:<21}{}.\n", spelling_of(number), number.trouble->meaning);
  return out +
         "\n`depscan explain WORDS` gives the usual causes and the next step for one of these, or for a "
         "message.\n";
}

}  // namespace

std::string explanation(std::string_view words) {
  if (words.empty()) return overview();
  if (const std::optional<Code> code = value_named<last_code>(words))
    return paragraph(words, advice_on(*code));
  if (const std::optional<Cause> cause = value_named<last_cause>(words))
    return paragraph(words, advice_on(*cause));
  if (const knowledge::ErrorNumber* number = messages::error_number_named(text::trim(words, " ()[].:")))
    return on_number(*number);
  std::vector<messages::Complaint> complaints = messages::read_log(words).complaints;
  std::erase_if(complaints,
                [](const messages::Complaint& each) { return !each.tokens.empty() && each.library.empty(); });
  if (complaints.empty()) {
    const knowledge::ErrorNumber* last = messages::error_number_named(words.substr(words.rfind(' ') + 1));
    const std::string lower = text::lower(words);
    if (last && text::matches_any_pattern("*code* *status* *exit*", lower)) return on_number(*last);
    for (const auto& [patterns, code] : catchwords)
      if (text::matches_any_pattern(patterns, lower)) return paragraph(name_of(code), advice_on(code));
    return "";
  }
  std::string out;
  for (const messages::Complaint& complaint : complaints) {
    const std::string& subject = complaint.subject();
    out += complaint.number && subject.empty()
               ? on_number(*complaint.number)
               : paragraph(subject.empty() ? complaint.text : subject, *complaint.trouble);
  }
  return out +
         "On the machine where it failed, `depscan --from-error FILE` finds the cause from the whole "
         "output.\n";
}

}  // namespace depscan::report
