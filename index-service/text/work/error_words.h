#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace remora::work {

// What an error is known again by: the words of its line, in order, without paths, line numbers, addresses
// and times. A file's name stays if nothing else says what the error is about. Empty for a line that any
// number of faults would print, such as "Segmentation fault".
std::vector<std::string> ErrorWords(std::string_view line);

}  // namespace remora::work
