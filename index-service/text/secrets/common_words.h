#pragma once

#include <string_view>

namespace remora::text {

// Whether a folded word, in any of its forms, is so usual in English or in talk about software that it tells
// nothing by itself. Thread-safe.
bool IsCommonWord(std::string_view word);

}  // namespace remora::text
