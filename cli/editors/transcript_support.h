// How an editor's past conversations are found and read.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "cli/transcripts/database.h"
#include "cli/transcripts/reader.h"
#include "cli/transcripts/sieve.h"
#include "common/os/process.h"

namespace remora::cli {

using Paths = std::vector<std::filesystem::path>;

// The folders in which an editor keeps notes of its own, and from which it loads them.
struct NoteFolders {
  // All on this machine.
  Paths (*find)(const Environment& environment);
  // Those that a conversation which was held in `folder` may have written to.
  Paths (*of_conversation)(const std::filesystem::path& transcript, const std::filesystem::path& folder);
};

struct TranscriptSupport {
  // Every transcript on this machine, for `remora import --history`.
  Paths (*find)(const Environment& environment);

  // For an editor that keeps all its conversations in one database, which `find` gives. It needs nothing
  // below.
  absl::StatusOr<std::unique_ptr<capture::ConversationDatabase>> (*open_database)(
      const std::filesystem::path& file) = nullptr;

  // The members that the next two functions need. Any other may be absent.
  capture::Selection (*identifying_members)() = nullptr;
  // Whether one of the first lines of a file shows that it is this editor's.
  bool (*recognises)(capture::Value line, const std::filesystem::path& file) = nullptr;
  // Optional. The same for a transcript that is one JSON document.
  bool (*recognises_document)(capture::Value document, const std::filesystem::path& file) = nullptr;
  // `recognises` may accept another editor's line too, so the editors without this flag are asked first.
  bool recognises_loosely = false;

  // The members that the reader needs. The others are skipped without being parsed.
  capture::Selection (*members)() = nullptr;
  // Optional. Those that it needs as well while the result of a call is awaited.
  capture::Selection (*result_members)() = nullptr;
  // `from_start` is false if the pass continues where an earlier one ended.
  std::unique_ptr<capture::Reader> (*make_reader)(const std::filesystem::path& transcript,
                                                  bool from_start) = nullptr;
  // Optional. It may read small files near the transcript.
  capture::PathHints (*path_hints)(const std::filesystem::path& transcript) = nullptr;
  // Optional. Whether `file` knows better than the conversation's other record what stands, and is read after
  // it.
  bool (*has_last_word)(const std::filesystem::path& file) = nullptr;
  // Optional, and asked only if the conversation's folder is gone: a URL of the repository that it was about.
  std::string (*find_remote)(const std::filesystem::path& transcript) = nullptr;
  const NoteFolders* note_folders = nullptr;

  capture::Selection AllMembers() const {
    return result_members == nullptr ? members() : members().With("", result_members());
  }
};

}  // namespace remora::cli
