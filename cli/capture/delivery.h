#pragma once

#include <absl/status/statusor.h>

#include "cli/capture/session.h"
#include "cli/transcripts/conversation.h"
#include "client/project/project.h"

namespace remora::cli::capture {

struct Destination {
  std::string editor;
  std::string conversation;
  Project project;
  std::filesystem::path folder;  // Empty, unless it is a path of this machine.
};

struct Bookmark {
  std::string transcript;
  Fields state;
  bool read_again = false;  // From the start, so that the service learns its secrets anew.
};

// Whether `batch` is large enough to be sent before more is read.
bool IsFull(const Batch& batch);

// Sends `batch`, and with the last of it `bookmark`, if there is one. Returns how many turns were new.
absl::StatusOr<int64_t> Deliver(Session& session, const Destination& destination, Batch batch,
                                const Bookmark* bookmark);

// Its state is empty if the transcript has never been read.
absl::StatusOr<Bookmark> FetchBookmark(Session& session, const std::filesystem::path& transcript);

}  // namespace remora::cli::capture
