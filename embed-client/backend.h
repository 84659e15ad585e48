// What the embedders that really compute or fetch vectors have in common.
#pragma once

#include <memory>
#include <string_view>

#include "embed-client/embedder.h"

namespace remora::embed {

// The sentence behind ModelIdentity::probe. Stores keep its vector, so a change would re-embed them all.
inline constexpr std::string_view kProbeText =
    "On 14 March the night ferry left Bergen late, so Amara fixed the parser and baked rye bread.";

class Backend : public Embedder {
 public:
  // The model last seen at work, or null before the first sight. Asks nobody.
  virtual std::shared_ptr<const ModelIdentity> model() const = 0;

  // Tells it of a query that was answered without it, so that background work can still make room for recall.
  virtual void NoteQuery() {}
};

// What every call returns after Stop.
inline absl::Status Stopped() { return absl::CancelledError("the embedder has been stopped"); }

}  // namespace remora::embed
