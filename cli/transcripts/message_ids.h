#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace remora::cli::capture {

// For a record whose messages have no ids that last. A message is then "the third one like 'yes' in this
// conversation", which takes a reading from the top. "Like" is by length and initials, so that an id tells
// two messages with a secret apart, and gives neither away.
class MessageIds {
 public:
  std::string Next(std::string_view conversation, std::string_view text);

 private:
  absl::flat_hash_map<uint64_t, uint64_t> seen_;  // How often each likeness has occurred.
};

}  // namespace remora::cli::capture
