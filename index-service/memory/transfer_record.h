// What an export is made of, and what an import takes.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "index-service/storage/records.h"

namespace remora::memory {

// States how many records follow, so that a file that was cut short is noticed.
struct Header {
  std::string version;
  std::string agent;
  std::string exported_at;
  std::optional<int64_t> memories;
  std::optional<int64_t> episodes;
  std::optional<int64_t> profiles;
};

template <typename Kind>
struct WithVector {
  Kind record;
  std::string vector;  // Its bytes, from any model; empty if there is none.
};

// A line that the client could not turn into a record.
struct Unreadable {
  std::string problem;
};

using TransferRecord = std::variant<Header, WithVector<storage::Memory>, WithVector<storage::Episode>,
                                    storage::Profile, Unreadable>;

}  // namespace remora::memory
