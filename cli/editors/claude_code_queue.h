#pragma once

#include <absl/time/time.h>

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace remora::cli::editors::claude_code {

// Follows the prompts that were typed while the agent worked. One that is handed to the model in mid-turn may
// get no record but those of the queue.
class PromptQueue {
 public:
  struct Prompt {
    std::string text;
    std::optional<absl::Time> time;
    bool is_handed_over = false;
    bool is_recorded = false;
  };

  // A record of the type "queue-operation". Not all of them have a text.
  void Apply(std::string_view operation, std::string text, std::optional<absl::Time> time);
  // `text` has a record of its own, in mid-turn.
  void Attached(std::string_view text);
  // `text` opens a turn. If it was not queued, then nothing is.
  void Submitted(std::string_view text);
  // Call when the model replies: what it was handed that has no record.
  std::vector<Prompt> TakeUnrecorded();

  bool empty() const { return prompts_.empty(); }

 private:
  void DropWaiting();

  std::deque<Prompt> prompts_;
};

}  // namespace remora::cli::editors::claude_code
