// These tags enclose all text that Remora injects into a model's context, so that capture can skip it.
#pragma once

#include <string_view>

namespace remora {

inline constexpr std::string_view kBlockOpening = "<remora-memory>";
inline constexpr std::string_view kBlockClosing = "</remora-memory>";

}  // namespace remora
