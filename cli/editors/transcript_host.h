// The editors whose transcripts we read. Each has one file here. None of them promises a stable format, so a
// reader keeps what it recognises and counts the rest.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "cli/transcripts/conversation.h"
#include "cli/transcripts/records.h"
#include "common/os/process.h"

namespace remora::cli::capture {

// One reading of one transcript.
class Reader {
 public:
  virtual ~Reader() = default;

  // Returns false if this reading began in the middle, and `record` refers to what came before.
  virtual bool Read(Value record, Conversation& conversation) = 0;

  // Whether the conversation's state is all that a later reading needs to go on from here.
  virtual bool CanResume() const { return true; }

  // At the end: a reader that may find more in the same records, or null.
  virtual std::unique_ptr<Reader> SecondAttempt() const { return nullptr; }
};

// What a transcript's path says about it. Any part may be empty.
struct Whereabouts {
  std::filesystem::path folder;  // Where the conversation was held.
  std::string slug;              // The host's own name for that folder.
  std::string conversation;
};

struct Host {
  std::string_view name;
  Selection selection;
  // Sees the members that `Recognise` selects.
  bool (*recognises)(Value record);
  std::unique_ptr<Reader> (*make_reader)(const std::filesystem::path& transcript, bool from_start);
  Whereabouts (*locate)(const std::filesystem::path& transcript);
  std::vector<std::filesystem::path> (*find_transcripts)(const Environment& environment);
};

const Host& ClaudeCode();
const Host& Codex();
const Host& Cursor();
const Host& GeminiCli();
const Host& VsCode();

std::span<const Host* const> AllHosts();
const Host* FindHost(std::string_view name);

// A file's name without ".jsonl" or ".jsonl.zst".
std::string BareName(const std::filesystem::path& transcript);

}  // namespace remora::cli::capture
