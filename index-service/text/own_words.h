// Which part of a prompt is the person's own, and which is a document that they hand over. Where that is in
// doubt it is the document's: a rule that is missed can be said again, but a stranger's must never hold.
#pragma once

#include <string_view>

namespace remora::text {

// All of `prompt` if it hands nothing over. Otherwise the request before or after the document, which may be
// empty. Code fences and quotations that mark their own ends are left in. Thread-safe.
std::string_view OwnWords(std::string_view prompt);

}  // namespace remora::text
