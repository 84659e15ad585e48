// Which part of a prompt is the person's own, and which is a document that they hand over. Where that is in
// doubt it is the document's: a rule that is missed can be said again, but a stranger's must never hold.
#pragma once

#include <string>
#include <string_view>

namespace remora::text {

// All of `prompt` if it hands nothing over. Otherwise what the person wrote before and after the document,
// with a blank line between, which is shorter and may be empty. Code fences and quotations that mark their
// own ends are left in. Takes linear time. Thread-safe.
std::string OwnWords(std::string_view prompt);

}  // namespace remora::text
