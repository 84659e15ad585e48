// A recalled row, with all that its line and its heading say.
#pragma once

#include <string>
#include <vector>

#include "common/local_time.h"
#include "index-service/memory/recall/recall.h"

namespace remora::compact {

struct Entry {
  memory::Recalled row;  // Its `content` is the record's whole text, without a label.
  RecordRef ref;
  std::vector<std::string> marks;  // What it is or who said it, and whether it still holds.
  storage::Voice voice = storage::Voice::kNone;
  bool never_cut = false;
  // Of a captured turn or a digest, which stand under their conversation's heading.
  std::string conversation;
  std::string heading;
  absl::Time place;  // Orders a conversation's rows. Its digest comes first.

  bool captured() const { return !conversation.empty(); }
};

// Who said a captured row, as its line marks it.
std::string SpeakerOf(storage::Voice voice);

// The entries of `rows`, in their order, less those that have been erased since they were ranked.
absl::StatusOr<std::vector<Entry>> ReadEntries(storage::Connection& snapshot,
                                               const memory::RecallQuery& query,
                                               std::vector<memory::Recalled> rows, const ClientZone& zone,
                                               absl::Time now);

}  // namespace remora::compact
