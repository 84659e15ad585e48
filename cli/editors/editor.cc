#include "cli/editors/editor.h"

#include <nlohmann/json.hpp>

namespace remora::cli {

client::Json StandardReply(const HookAnswer& answer) {
  client::Json reply;
  if (!answer.notice.empty()) reply["systemMessage"] = answer.notice;
  if (answer.text.empty()) return reply;
  if (answer.moment == Moment::kStop) return {{"decision", "block"}, {"reason", answer.text}};
  reply["hookSpecificOutput"] = {{"hookEventName", answer.event}, {"additionalContext", answer.text}};
  return reply;
}

}  // namespace remora::cli
