#include "cli/transcripts/batch.h"

#include <utility>

namespace remora::cli::capture {
namespace {

// Small enough that other clients' writes do not wait long behind one.
constexpr size_t kMostTurns = 200;
constexpr size_t kMostLoadBytes = size_t{512} << 10U;
// Twice these and twice the turns are within the 2,000 that a request may hold.
constexpr size_t kMostSteps = 750;

}  // namespace

void Load::Add(const Turn& turn) {
  ++(turn.is_step() ? steps_ : turns_);
  (turn.is_step() ? step_bytes_ : bytes_) += turn.text.size();
  for (const std::string& error : turn.errors) step_bytes_ += error.size();
}

bool Load::is_full() const {
  return turns_ >= kMostTurns || steps_ >= kMostSteps || std::max(bytes_, step_bytes_) >= kMostLoadBytes;
}

bool Load::is_overfull() const {
  return turns_ >= 2 * kMostTurns || steps_ >= 2 * kMostSteps ||
         std::max(bytes_, step_bytes_) >= 2 * kMostLoadBytes;
}

void Batch::Add(Turn turn) {
  load.Add(turn);
  turns.push_back(std::move(turn));
}

void Batch::Weigh() {
  load = {};
  for (const Turn& turn : turns) load.Add(turn);
}

size_t Batch::LastOpening() const {
  for (size_t i = turns.size(); i-- > 0;) {
    if (turns[i].opens_exchange()) return i;
  }
  return 0;
}

Batch Batch::TakeEarlier() {
  const size_t opening = LastOpening();
  Batch earlier = std::exchange(*this, {});
  for (size_t i = opening; i < earlier.turns.size(); ++i) Add(std::move(earlier.turns[i]));
  earlier.turns.resize(opening);
  earlier.Weigh();
  return earlier;
}

}  // namespace remora::cli::capture
