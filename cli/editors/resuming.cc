#include "cli/editors/resuming.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/editors/list.h"
#include "cli/transcripts/paths.h"
#include "cli/transcripts/records.h"
#include "common/store/injected_block.h"

namespace remora::cli {
namespace {

// For an editor that takes no file. Capture skips what is between these tags, so it is not the user's word.
std::string PromptToRead(const std::filesystem::path& summary) {
  return fmt::format(
      "{}The user wants to go on with an earlier conversation. Read its summary in {}, say briefly where the "
      "work stands, and wait for the user.{}",
      kBlockOpening, summary.string(), kBlockClosing);
}

constexpr auto kResumingEditors = std::to_array<ResumeSupport>({
    {.editor = "claude-code",
     .program = "claude",
     .reopen = [](const std::string& id) { return ResumeSupport::Arguments{"--resume", id}; },
     .take_over =
         [](const std::filesystem::path& summary) {
           return ResumeSupport::Arguments{"--append-system-prompt-file", summary.string()};
         }},
    {.editor = "codex",
     .program = "codex",
     .reopen = [](const std::string& id) { return ResumeSupport::Arguments{"resume", id}; },
     .take_over =
         [](const std::filesystem::path& summary) {
           return ResumeSupport::Arguments{PromptToRead(summary)};
         }},
    {.editor = "gemini-cli",
     .program = "gemini",
     .reopen = [](const std::string& id) { return ResumeSupport::Arguments{"--resume", id}; },
     .take_over =
         [](const std::filesystem::path& summary) {
           return ResumeSupport::Arguments{"--include-directories", summary.parent_path().string(),
                                           "--prompt-interactive", PromptToRead(summary)};
         },
     .id_in_path = 8},
    {.editor = "copilot-cli",
     .program = "copilot",
     .reopen = [](const std::string& id) { return ResumeSupport::Arguments{"--resume=" + id}; },
     .take_over =
         [](const std::filesystem::path& summary) {
           return ResumeSupport::Arguments{"--add-dir", summary.parent_path().string(), "--interactive",
                                           PromptToRead(summary)};
         }},
    {.editor = "opencode",
     .program = "opencode",
     .reopen = [](const std::string& id) { return ResumeSupport::Arguments{"--session", id}; },
     .take_over =
         [](const std::filesystem::path& summary) {
           return ResumeSupport::Arguments{"--prompt", PromptToRead(summary)};
         }},
    // The chats of its window have transcripts too, but only those of its terminal agent can be reopened.
    {.editor = "cursor",
     .program = "cursor-agent",
     .reopen = [](const std::string& id) { return ResumeSupport::Arguments{"--resume", id}; },
     .take_over =
         [](const std::filesystem::path& summary) { return ResumeSupport::Arguments{PromptToRead(summary)}; },
     .keeps =
         [](const std::string& id, const Environment& environment) {
           return !capture::FindPaths(ExpandHome("~/.cursor/chats", environment), "*/" + id + "/store.db")
                       .empty();
         }},
});

bool IsPlainId(const std::string& id) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  return !id.empty() && absl::ascii_isalnum(id.front()) && std::ranges::all_of(id, is_plain);
}

std::optional<OwnRecord> RecordInDatabase(const TranscriptSupport& transcripts,
                                          const std::filesystem::path& file, const std::string& id) {
  const auto database = transcripts.open_database(file);
  if (!database.ok()) return std::nullopt;
  const auto entries = (*database)->List(id);
  if (!entries.ok() || entries->empty()) return std::nullopt;
  capture::Conversation conversation(absl::UnixEpoch());
  (*database)->Read(id, conversation, [] { return absl::CancelledError(); }).IgnoreError();
  return OwnRecord{.folder = conversation.folder()};
}

OwnRecord RecordInTranscript(const TranscriptSupport& transcripts, const std::filesystem::path& file) {
  constexpr int kOpeningRecords = 200;
  const std::unique_ptr<capture::Reader> reader = transcripts.make_reader(file, true);
  capture::Conversation conversation(absl::UnixEpoch());
  int records = 0;
  const auto read = [&](capture::Value record, uint64_t /*position*/) {
    reader->Read(record, conversation);
    return conversation.folder().empty() && ++records < kOpeningRecords ? absl::OkStatus()
                                                                        : absl::CancelledError();
  };
  capture::Skips ignored;
  capture::ForEachRecord(file, capture::Framing::kLines, transcripts.members(), ignored, read).IgnoreError();
  if (!conversation.folder().empty() || transcripts.path_hints == nullptr)
    return {.folder = conversation.folder()};
  return {.folder = transcripts.path_hints(file).folder};
}

}  // namespace

std::span<const ResumeSupport> ResumingEditors() { return kResumingEditors; }

const ResumeSupport* FindResumeSupport(std::string_view name) {
  for (const ResumeSupport& support : kResumingEditors) {
    if (support.editor == name || support.program == name) return &support;
  }
  return nullptr;
}

std::optional<OwnRecord> FindOwnRecord(const ResumeSupport& support, const std::string& id,
                                       const Environment& environment) {
  if (!IsPlainId(id) || (support.keeps != nullptr && !support.keeps(id, environment))) return std::nullopt;
  const TranscriptSupport& transcripts = *FindEditor(support.editor)->transcripts;
  for (const std::filesystem::path& file : transcripts.find(environment)) {
    if (transcripts.open_database != nullptr) {
      if (std::optional<OwnRecord> record = RecordInDatabase(transcripts, file, id)) return record;
    } else if (capture::BareName(file).find(id.substr(0, support.id_in_path)) != std::string::npos ||
               file.parent_path().filename() == id) {
      return RecordInTranscript(transcripts, file);
    }
  }
  return support.keeps != nullptr ? std::optional(OwnRecord()) : std::nullopt;
}

}  // namespace remora::cli
