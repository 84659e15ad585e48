#pragma once

#include <string>
#include <string_view>

namespace remora::briefing {

// The part of a prompt that is searched for. Of a pasted log, that is the lines that name an error, after
// what the person wrote: the rest is like every other log. Of anything else that is long, it is the two ends,
// where the request is.
std::string SearchedText(std::string_view prompt);

}  // namespace remora::briefing
