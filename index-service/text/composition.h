#pragma once

#include <string_view>

namespace remora::text {

// Whether `text` is in NFC, so that "é" is one character and not two. Malformed UTF-8 passes.
bool IsComposed(std::string_view text);

}  // namespace remora::text
