// What an agent did with its tools, in terms that all editors share. Of a command's output, only what
// shell::ReadOutcome finds in it goes any further.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/transcripts/conversation.h"

namespace remora::cli::capture {

// How a call ended.
struct Ending {
  std::optional<absl::Time> time;
  std::string_view output;
  std::optional<int> exit_code;
};

// The number that `text` starts with, or that `value` is.
std::optional<int> ExitCodeAt(std::string_view text);
std::optional<int> ExitCodeOf(Value value);
// What follows the last `label` in `text`. Empty if there is none.
std::string_view AfterLast(std::string_view label, std::string_view text);

// The files that a "*** Begin Patch" text changes.
std::vector<Step> EditsOfPatch(std::string_view patch);
// The open ones of a list of to-dos, in any editor's spelling.
Step ToDosOf(Value list);
// Opens or rewords the item, or closes it if it has no `title`.
Step ToDo(std::string_view id, std::string_view title);

// Keeps `call` until its result is read, unless it tells nothing of the work.
void Await(Conversation& conversation, Call call);
// The agent asks, in call `id`, for more of the output of a command that is still running.
void AwaitMore(Conversation& conversation, std::string_view process, std::string_view id);
// The call that a result of this time answers, which is then awaited no more.
std::optional<Call> TakeCall(Conversation& conversation, std::string_view id, std::optional<absl::Time> time);

// One of these three follows TakeCall. The first also serves for a call that is recorded with its result.
void Complete(Conversation& conversation, const Call& call, const Ending& ending);
// It was declined or interrupted, or the tool did not work.
void Abandon(Conversation& conversation, const Call& call);
void KeepRunning(Conversation& conversation, Call call, std::string_view process, std::string_view output);

}  // namespace remora::cli::capture
