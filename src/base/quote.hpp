// Quoting for the commands that fixes offer. A name from a scanned file must stay one harmless word.
#pragma once

#include <string>
#include <string_view>

namespace depscan::quote {

std::string posix(std::string_view word);
// The same in ASCII, for a whole command in which all else is within posix's quotes.
std::string posix_in_ascii(std::string_view command);
std::string powershell(std::string_view word);
// An argument for both PowerShell and cmd.exe, or for PowerShell alone where no spelling suits both.
std::string windows(std::string_view word);
// Whether cmd.exe takes the text as it is between double quotes.
bool is_literal_in_cmd(std::string_view text);
std::string python(std::string_view string);

}  // namespace depscan::quote
