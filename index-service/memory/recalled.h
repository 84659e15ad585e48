#pragma once

#include <optional>
#include <string>

#include "index-service/search/query.h"
#include "index-service/storage/records.h"

namespace remora::memory {

// One row of a recall: a memory, an episode, the profile, or a turn of the caller's own conversation.
struct Recalled {
  std::string content;
  std::optional<RecordRef> ref;  // Rows without one cannot be fetched later, so they are never cut.
  std::string source;            // JSON.
  std::string timestamp;
  std::string msg_id;
  std::string metadata;          // JSON; empty if there is none.
  std::optional<bool> resolved;  // Episodes only.
  std::optional<search::Hit> match;
  std::optional<int64_t> whole_length;  // Set if `content` is a preview.
  std::string excerpt;                  // Beside a preview: the passages that match the query.
  std::string_view excerpt_basis;
  bool from_conversation = false;
};

Recalled Present(storage::Memory& memory);
Recalled Present(storage::Episode& episode);
Recalled Present(const storage::Profile& profile);

}  // namespace remora::memory
