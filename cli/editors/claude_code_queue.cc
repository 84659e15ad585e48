#include "cli/editors/claude_code_queue.h"

#include <algorithm>

#include "common/utf8.h"

namespace remora::cli::editors::claude_code {
namespace {

constexpr size_t kMostPrompts = 64;

// It waits for the turn to end. A prompt may also start with a path.
bool IsCommand(std::string_view text) {
  return text.starts_with('/') && text.find('/', 1) >= text.find_first_of(" \n");
}

}  // namespace

void PromptQueue::Apply(std::string_view operation, std::string text, std::optional<absl::Time> time) {
  text = std::string(utf8::Trim(text));
  if (operation == "enqueue") {
    if (prompts_.size() == kMostPrompts) prompts_.pop_front();
    prompts_.push_back({.text = std::move(text), .time = time});
  } else if (operation == "popAll") {  // The user has taken them back, to edit them.
    DropWaiting();
  } else if (operation == "remove") {
    const auto next = std::ranges::find_if(prompts_, [&](const Prompt& prompt) {
      return !prompt.is_handed_over && (text.empty() ? !IsCommand(prompt.text) : prompt.text == text);
    });
    if (next != prompts_.end()) next->is_handed_over = true;
  }
}

void PromptQueue::Attached(std::string_view text) {
  const auto same = std::ranges::find_if(
      prompts_, [&](const Prompt& prompt) { return !prompt.is_recorded && prompt.text == utf8::Trim(text); });
  if (same != prompts_.end()) {
    same->is_recorded = true;
    return;
  }
  // Several may be joined into one.
  for (Prompt& prompt : prompts_) prompt.is_recorded |= text.find(prompt.text) != std::string_view::npos;
}

// Several may be joined into one prompt, and a command is spelt otherwise in its record.
void PromptQueue::Submitted(std::string_view text) {
  const auto is_part = [&](const Prompt& prompt) {
    return (prompt.is_handed_over ? utf8::Trim(text) == prompt.text
                                  : text.find(prompt.text) != std::string_view::npos) ||
           (IsCommand(prompt.text) && text.find("<command-name>") != std::string_view::npos);
  };
  if (std::erase_if(prompts_, is_part) == 0) DropWaiting();
}

std::vector<PromptQueue::Prompt> PromptQueue::TakeUnrecorded() {
  std::vector<Prompt> taken;
  for (Prompt& prompt : prompts_) {
    if (prompt.is_handed_over && !prompt.is_recorded && !IsCommand(prompt.text)) taken.push_back(prompt);
  }
  std::erase_if(prompts_, [](const Prompt& prompt) { return prompt.is_handed_over; });
  return taken;
}

void PromptQueue::DropWaiting() {
  std::erase_if(prompts_, [](const Prompt& prompt) { return !prompt.is_handed_over; });
}

}  // namespace remora::cli::editors::claude_code
