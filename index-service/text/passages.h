#pragma once

#include <string_view>
#include <vector>

namespace remora::text {

// Cuts a long text into passages that are embedded one by one, because a model reads only the start of a
// text and one vector blurs many topics. Returns views into `text`, in order; none for a short text.
std::vector<std::string_view> Passages(std::string_view text);

}  // namespace remora::text
