#pragma once

#include <string>

#include "index-service/search/channels/query.h"
#include "index-service/storage/connection.h"

namespace remora::memory {

// Gives the exact channel one agent's texts, from a snapshot.
class StoredTextFinder final : public search::TextFinder {
 public:
  StoredTextFinder(storage::Connection& snapshot, std::string agent)
      : snapshot_(snapshot), agent_(std::move(agent)) {}

  absl::Status Propose(std::string_view fragment, absl::FunctionRef<bool(RecordRef)> wanted,
                       absl::FunctionRef<bool(RecordRef, std::string_view)> visit) override;
  absl::StatusOr<bool> Read(RecordRef ref,
                            absl::FunctionRef<bool(RecordRef, std::string_view)> visit) override;

 private:
  storage::Connection& snapshot_;
  std::string agent_;
};

}  // namespace remora::memory
