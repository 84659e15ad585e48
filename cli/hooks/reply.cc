#include "cli/hooks/reply.h"

#include <nlohmann/json.hpp>

#include "client/json/json.h"

namespace remora::cli::hooks {
namespace {

using client::Json;

Json GoOn(const Event& event, std::string_view reason) {
  if (event.host == Host::kCursor) return {{"followup_message", reason}};
  Json decision = {{"decision", event.host == Host::kGeminiCli ? "deny" : "block"}, {"reason", reason}};
  if (event.host != Host::kVsCode) return decision;
  decision["hookEventName"] = event.name;
  return {{"hookSpecificOutput", std::move(decision)}};
}

Json WithContext(const Event& event, std::string_view text) {
  if (event.host == Host::kCursor) return {{"additional_context", text}};
  return {{"hookSpecificOutput", {{"hookEventName", event.name}, {"additionalContext", text}}}};
}

}  // namespace

std::string Reply(const Event& event, std::string_view text) {
  Json reply;
  if (!text.empty()) reply = event.moment == Moment::kStop ? GoOn(event, text) : WithContext(event, text);
  if (event.host == Host::kCursor && event.moment == Moment::kPrompt) reply["continue"] = true;
  return reply.is_null() ? "" : client::ToText(reply) + "\n";
}

}  // namespace remora::cli::hooks
