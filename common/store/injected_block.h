// Whatever Remora puts before a model stands between these tags, so that capture can leave it out again.
#pragma once

#include <string_view>

namespace remora {

inline constexpr std::string_view kBlockOpening = "<remora-memory>";
inline constexpr std::string_view kBlockClosing = "</remora-memory>";

}  // namespace remora
