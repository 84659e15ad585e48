#pragma once

#include <absl/time/time.h>

#include <span>
#include <string_view>
#include <vector>

#include "common/store/record_ref.h"
#include "common/store/traits.h"

namespace remora::search {

// A record as the index sees it. The views need only outlive the call that takes it.
struct Document {
  RecordRef ref;
  std::string_view text;  // A memory's content, or an episode's summary, a newline and its keywords.
  std::string_view project;
  std::string_view channel;
  std::string_view source_id;
  std::string_view speaker;       // The source's name, if it has one.
  std::string_view conversation;  // The metadata's session id, if it has one.
  absl::Time time;                // Its timestamp; when it was stored, if that cannot be read.
  // Unit vectors of one model: the whole text's, then those of its passages and of the phrases of its `when`.
  // Empty while the record awaits embedding; the first alone while it awaits the others.
  std::vector<std::span<const float>> vectors;
  Traits traits;             // An episode has the defaults, except that a digest has Tier::kTurn.
  size_t phrases = 0;        // How many of the last vectors are those of its `when`.
  bool wants_vector = true;  // Otherwise words alone find it, and it awaits nothing.
};

}  // namespace remora::search
