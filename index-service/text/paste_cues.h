// Signs, in one trimmed line or clause of a prompt, of whose words stand around it. Thread-safe.
#pragma once

#include <optional>
#include <string_view>

namespace remora::text::paste_cues {

// What a person says about a text.

bool NamesDocument(std::string_view text);    // "Summarise this ticket", "what do you think".
bool NamesOutput(std::string_view text);      // "Fix this error".
bool NamesOutsider(std::string_view text);    // A customer, a vendor, a forum.
bool Attributes(std::string_view clause);     // "Got this from the vendor", "is that legit?".
bool PointsForward(std::string_view clause);  // "Here is", "below", a colon at the end.
bool PointsBack(std::string_view clause);     // "^", "the above".
bool EndsPointing(std::string_view line);     // "Can you look at this", "see below".
bool StatesRule(std::string_view clause);     // "Remember that", "never": about no text, whatever it names.
bool Resumes(std::string_view line);          // "And", "also", "can you": a person goes on after a paste.

// The start of `line`, if the rest of it is somebody else's.
std::optional<std::string_view> InlineLeadIn(std::string_view line);

// Whether a line that ends with a colon introduces more of the person's own words.
bool IntroducesOwn(std::string_view line, std::string_view next);

// What a text looks like.

bool OpensDocument(std::string_view line);  // A mail's header, a greeting, a heading, a chat's time.
bool SignsOff(std::string_view line);
bool IsIssueField(std::string_view line);  // "Steps to reproduce".
bool IsIssueTitle(std::string_view line);  // "Crash on startup #412".
bool IsOutput(std::string_view line);      // Of a log, a compiler, a shell or a stack trace.
bool IsStackFrame(std::string_view line);
bool GreetsAgent(std::string_view line);
bool IsListItem(std::string_view line);
bool IsHeading(std::string_view line);
bool IsPromptHeading(std::string_view line);  // "## Context", which an issue may have too.
bool IsTaskHeading(std::string_view line);    // "## Task", which is addressed to an agent.

}  // namespace remora::text::paste_cues
