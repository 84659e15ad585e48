// How near a memory's files are to the folder that a conversation works in.
#pragma once

#include <span>
#include <string>

namespace remora::briefing {

inline constexpr int kElsewhere = -1;

// `folder` is from the project's root. Positive if one of `files` is in it or above it, and the higher the
// more of its parts that one names. kElsewhere if all are in other folders. 0 for no files, for those that
// may be anywhere, such as "*.py", and in the root.
int Nearness(std::span<const std::string> files, const std::string& folder);

}  // namespace remora::briefing
