// Captured turns are for recall. Most that resemble a prompt are of no use to it, so they seldom come
// unasked.
#pragma once

#include "index-service/memory/briefing/block.h"
#include "index-service/memory/core/core.h"
#include "index-service/memory/recall/quoting.h"

namespace remora::briefing {

// Adds the one earlier exchange or summary that answers a prompt best, if the prompt points at the past.
// Unless it `has_lesson`, also if it shares a rare and specific term with it, or asks what was asked then.
absl::Status AddPastExchange(memory::Core& core, const memory::Call& call, const Audience& audience,
                             const Context& context, const memory::Question& question, bool has_lesson,
                             List& list);

}  // namespace remora::briefing
