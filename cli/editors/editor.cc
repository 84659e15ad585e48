#include "cli/editors/editor.h"

#include <nlohmann/json.hpp>

namespace remora::cli {

client::Json StandardReply(const HookAnswer& answer) {
  if (answer.text.empty()) return nullptr;
  if (answer.moment == Moment::kStop) return {{"decision", "block"}, {"reason", answer.text}};
  return {{"hookSpecificOutput", {{"hookEventName", answer.event}, {"additionalContext", answer.text}}}};
}

}  // namespace remora::cli
