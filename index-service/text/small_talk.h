// What is said in a conversation without telling anything, and what a prompt says of the past.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace remora::text {

// Whether an agent's message only says what it is about to do: "Now let me check the tests:". A finding
// before that, as in "The cache is keyed by path, so renames miss it. Let me fix that", makes it more.
bool IsNarration(std::string_view reply);

// Whether a prompt only lets the agent go on, or thanks it: "yes, do it", "looks good, thanks".
bool IsApproval(std::string_view prompt);

// Whether it is that, or asks only for a chore that ends every task: "commit this and open a PR".
bool IsRoutine(std::string_view prompt);

// Whether it only thanks the agent or takes leave: "great, that's all for today".
bool IsCourtesy(std::string_view prompt);

// Whether an agent's message only answers that: "You're welcome! Have a good evening."
bool IsPleasantry(std::string_view reply);

// Whether a prompt leans on what was just said, so that its own words do not tell what it is about: "and now
// do the same for that one".
bool IsFollowUp(std::string_view prompt);

// If it speaks of earlier work ("like last time", "I thought we fixed this"): the rest of it, which says
// what.
std::optional<std::string> SubjectInThePast(std::string_view prompt);

}  // namespace remora::text
