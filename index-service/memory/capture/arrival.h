// A batch's turns on their way into the store.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "index-service/memory/capture/capture.h"
#include "index-service/storage/records.h"

namespace remora::capture {

struct Arrival {
  enum class Fate : uint8_t { kNew, kKnown, kForgotten };

  const Turn* turn = nullptr;
  std::string id;
  absl::Time time;
  std::string text;
  std::string own_words;  // Of a prompt: what the person typed.
  Fate fate = Fate::kNew;
  bool too_long = false;
  // As it would be stored.
  std::vector<storage::Memory> pieces;
  std::vector<storage::Memory> candidates;
  std::set<std::string> occasional;     // The ids of the candidates that may hold only for some tasks.
  std::vector<storage::Memory> stored;  // Of a known turn: its pieces, and what was taken from them.

  bool is_call() const { return turn->role > Turn::Role::kAssistant; }
  bool is_prompt() const { return turn->role == Turn::Role::kUser; }
  bool opens_turn() const { return is_prompt() && !turn->mid_turn; }
  bool is_new_step() const { return turn->role >= Turn::Role::kRan && fate == Fate::kNew; }
  bool is_new_turn() const { return !is_call() && fate == Fate::kNew; }
};

// The id of the turn with this key, had it held a secret. A key ends with a hash of the text as it was said,
// against which guesses of the secret could be tested, so that part is left out.
std::string IdWithoutText(std::string_view key);
std::string_view KeyWithoutText(std::string_view key);

absl::StatusOr<Arrival> Receive(const memory::Core& core, const memory::Call& call, const Batch& batch,
                                const Turn& turn);

// A row of the conversation from the time of `arrival`, without a text, an id or a voice.
storage::Memory BlankRow(const memory::Call& call, const Batch& batch, const Arrival& arrival);

// Makes the pieces, again if the text has changed, and drops the candidates that it no longer says.
void MakeRows(const memory::Core& core, const memory::Call& call, const Batch& batch, Arrival& arrival);

// Each starts with an arrival that `opens` accepts, except that the first may go on from an earlier batch.
std::vector<std::span<Arrival>> Exchanges(std::span<Arrival> arrivals,
                                          bool (Arrival::*opens)() const = &Arrival::is_prompt);

}  // namespace remora::capture
