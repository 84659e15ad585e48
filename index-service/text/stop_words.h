#pragma once

#include <string_view>

namespace remora::text {

// Whether a folded word is an English function word, which says nothing of a text's subject. Other
// languages rely on their function words being common, and so weighing little.
bool IsStopWord(std::string_view word);

}  // namespace remora::text
