#pragma once

#include <optional>
#include <string>

#include "common/store/record_ref.h"
#include "index-service/storage/connection.h"

namespace remora::reconstruct {

// A memory or an episode, as evidence.
struct Row {
  RecordRef ref;
  std::string body;
  std::string project;
  std::string channel;
  std::string as_of;
  std::optional<absl::Time> time;  // Unset if `as_of` cannot be read, as an imported one may not.
  // Of a memory.
  std::string msg_id;
  std::string source_type;
  std::string source_id;
  // Of an episode that has both a start and an end.
  std::optional<absl::Time> end;

  // How it came into its item.
  std::string why;
  int64_t hops = 0;
};

absl::StatusOr<std::optional<Row>> ReadRow(storage::Connection& snapshot, std::string_view agent,
                                           RecordRef ref, std::optional<absl::Time> as_of);

// Whether both are versions of one message.
bool SameMessage(const Row& a, const Row& b);

// Whether `memory` dates from `episode`, in the same project and channel.
bool Spans(const Row& episode, const Row& memory);

// A row whose time cannot be read counts as the oldest.
inline absl::Time TimeOf(const Row& row) { return row.time.value_or(absl::InfinitePast()); }

}  // namespace remora::reconstruct
