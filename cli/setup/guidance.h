// What set-up tells agents about their memory.
#pragma once

#include <string_view>

namespace remora::cli::setup {

// Read in every conversation, so it is short. It is the same for all editors, which may share a file, and
// ASCII, which suits a file in any encoding.
inline constexpr std::string_view kPolicy = R"(## Memory (Remora)

You have a memory that outlives this conversation: the tools of the Remora MCP server.

- A `remora-memory` block holds earlier notes. Follow the user's rules in it, unless they now say otherwise; the rest
  can be out of date. If the conversation began without one, call `brief`.
- Call `recall` before you ask for something that the user may have told you, and when they refer to earlier work.
- Call `store`, unasked, when the user states a rule or a preference, corrects you, or settles a decision, and when
  work is left unfinished. One self-contained statement each, with its `kind`, its reason, and `when` it matters, as a
  prompt would word it: "adding a dependency; install fails".
- When something has changed, `store` the new state with `supersedes`.
- Do not store secrets, or what the code and its history already say.
- When the user wants something off the record, call `pause_persistence` before anything else.
)";

inline constexpr std::string_view kSkill = R"(---
name: remora
description: How to keep Remora's long-term memory useful. Use when the user says to remember, forget or correct something, asks what was decided before, states a lasting rule or preference, or stops with work unfinished.
---

# Remora

Conversations are captured and searchable without your help. Store what a later conversation should know without
searching for it. Leave out `agent_id` and `project_id`: they are filled in.

## Storing

Write one statement that makes sense alone, months from now: name the thing, give the reason, and use dates instead of
"yesterday". Do not store secrets, guesses, or what the code and its history already say.

| `kind` | Use it if | `content` | `when` |
|---|---|---|---|
| `rule` | The user says always or never, or corrects you | Log with logger.debug, never console.log, which floods the CI output. | adding logging; debugging with print statements |
| `preference` | It is how the user likes to work | Prefers short answers, with the command first. | |
| `decision` | A choice is settled | Jobs go through Postgres, not Redis, to keep one store to back up. | adding a background job; choosing a queue or a cache |
| `warning` | Something bit, and would again | Changing the parser needs `make fixtures`, or CI fails. | changing the parser; snapshot tests fail in CI |
| `fact` | It is a fix, or anything else that lasts | "too many clients" on staging means a leaked pool; restart the worker. | too many clients; staging database refuses connections |
| `thread` | Work is left unfinished | The CSV export is written but untested; next, test empty reports. | |
| `relationship` | It says who someone is to the user | The payments team reviews every change to billing. | opening a pull request for billing |

- `when` decides whether it comes back. Give two to four phrases, with semicolons between, in the words that a prompt
  would use before anyone has thought of this memory: the task, the symptom, the command. Do not restate the content.
- A rule or a preference without `when` opens every conversation, and so do open threads and anything `pinned`. Keep
  those few and short, and pin only when the user asks.
- Give a warning its `files`, as paths or globs from the project's root. It is then shown before they are edited.
- What holds in every project, as most preferences do, takes `project_id: ""`.
- What will stop mattering, such as a freeze until Friday, takes `expires_at`.
- Who the user is belongs in the profile. `update_profile` replaces all of it, so keep what still holds.

## Keeping it true

| Situation | Call |
|---|---|
| It was true, and has changed | `store` the new state with `supersedes: ["mem:12"]`. The old one stays as history |
| The reply to `store` lists `similar` memories | Read them, and supersede those that are now out of date |
| It was never right | `update_memory` with the right text |
| A line marked "said once" is wrong, or was meant for one task | Tell the user that `remora wrong REF` takes it back |
| A thread is finished | `update_memory` with `resolved: true` |
| The user asks you to forget it | `delete_memory` with its `ref`. That erases it for good, with the sentences of past conversations that say it. Do not repeat it in your answer |
| The user wants to go off the record | `pause_persistence`. Nothing of this conversation is saved until `resume_persistence` |

## Finding

- `recall` takes a question or exact words. `kind` and `tags` narrow it, `project_id: "*"` searches every project, and
  `as_of` asks what held at an earlier time.
- A query that is only a period, such as "last Tuesday" or "22 December", lists that period's conversations.
- Long results are cut. `get_contents` gives the whole text of a ref, and `read_conversation` the conversation that it
  is from.
- A memory says what was true on its date. Check it against the code before you build on it.

After a long piece of work, `archive_episode` keeps a summary: what was asked, what was done, and what is left.
)";

}  // namespace remora::cli::setup
