// What a model may be shown of a conversation, and which of it a lesson may quote.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "index-service/memory/core/core.h"
#include "index-service/storage/records.h"

namespace remora::distill {

// A turn, with its pieces joined.
struct Passage {
  int64_t id = 0;  // Of its first piece.
  std::string turn;
  std::string project;
  std::string timestamp;
  absl::Time time;
  bool by_user = false;
  bool objected_to = false;
  std::string text;
  std::string own;  // `text` without the lines that a user fenced or quoted.

  // Both compare word for word, whatever white space stands between.
  bool Has(std::string_view quote) const;
  // Whether the user said it, rather than cited it.
  bool HasFromUser(std::string_view quote) const;
};

// By id. It leaves out narration, pasted documents, a script's exchanges, outdated sentences, and turns that
// may hold a credential.
absl::StatusOr<std::vector<Passage>> PassagesOf(memory::Core& core, storage::Connection& connection,
                                                const std::string& agent, const std::string& conversation);

}  // namespace remora::distill
