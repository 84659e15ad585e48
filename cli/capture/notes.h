// What other memory tools have kept. It becomes curated memories.
#pragma once

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/transcripts/skips.h"

namespace remora::cli::capture {

struct Note {
  std::string text;
  std::string kind;
  std::string tag;
  std::string project;  // Empty: global.
  std::optional<absl::Time> time;
  std::filesystem::path file;  // If the note is all of a file. A new text there supersedes the old.
  std::string conversation;    // In which it was written, if that is known.
  std::string entity;          // That it is about.
  std::map<std::string, std::string> metadata;  // Empty values are left out.
};

struct Relation {
  std::string subject;
  std::string predicate;
  std::string object;
};

struct Notes {
  std::string source;
  std::filesystem::path folder;  // Of the project that they are all about, if there is one.
  std::string slug;              // The tool's name for that folder.
  std::string project;           // Of that folder.
  std::vector<Note> notes;
  std::vector<Relation> relations;
  std::map<std::string, std::string> personas;  // By name.
  std::set<std::string> deleted;  // The marks of files that were imported before, and have gone.
  bool is_followed = false;  // They are only those that have changed, so one that was retired has come back.
  Skips skips;
  std::vector<absl::Status> problems;  // Files and lines that could not be read.
};

// The official MCP memory server's memory.jsonl.
absl::StatusOr<Notes> ReadMemoryGraph(const std::filesystem::path& file);

// Claude Code's memory folder, ~/.claude/projects/<slug>/memory.
bool IsClaudeMemory(const std::filesystem::path& folder);
Notes ReadClaudeMemory(const std::filesystem::path& folder);

// A home of persona-memory, ~/.ai-memory.
bool IsPersonaMemory(const std::filesystem::path& folder);
Notes ReadPersonaMemory(const std::filesystem::path& folder);

}  // namespace remora::cli::capture
