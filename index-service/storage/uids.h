// The ids that records keep through export and import. They are stored, so how they are made cannot change.
#pragma once

#include <cstdint>
#include <string_view>

#include "index-service/storage/records.h"

namespace remora::storage {

// For a new record. What capture makes has the same uid in every store; anything else has a random one.
int64_t NewUid(const Memory& memory);
int64_t NewUid(const Episode& episode);

// For a record from a store or a file that had no uids. It follows from what the record was created with, so
// two stores that both hold it agree.
int64_t UidFromOrigin(const Memory& memory, std::string_view first_text);
int64_t UidFromOrigin(const Episode& episode);

}  // namespace remora::storage
