#include "index-service/memory/capture/arrival.h"

#include <algorithm>

#include "common/utf8.h"
#include "index-service/memory/capture/turn_text.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/source_and_metadata.h"
#include "index-service/storage/turn_ids.h"
#include "index-service/text/own_words.h"

namespace remora::capture {
namespace {

constexpr size_t kLongestTurn = 256'000;

}  // namespace

std::string_view KeyWithoutText(std::string_view key) {
  constexpr size_t kPlaceAndRole = 17;
  constexpr size_t kWithText = 33;
  return key.size() == kWithText ? key.substr(0, kPlaceAndRole) : key;
}

std::string IdWithoutText(std::string_view key) { return storage::TurnId(KeyWithoutText(key)); }

absl::StatusOr<Arrival> Receive(const memory::Core& core, const memory::Call& call, const Batch& batch,
                                const Turn& turn) {
  ASSIGN_OR_RETURN(const std::optional<absl::Time> said, memory::ReadTime("a turn's time", turn.time));
  Arrival arrival{.turn = &turn, .time = said.value_or(core.now()), .text = WithoutOwnText(turn.text)};
  if (arrival.is_call()) return arrival;
  if (turn.key.empty()) return InvalidArgument("a turn has no key");
  arrival.id = turn.redacted ? IdWithoutText(turn.key) : storage::TurnId(turn.key);
  arrival.too_long = utf8::Length(arrival.text) > kLongestTurn;
  if (arrival.too_long) arrival.text.clear();
  MakeRows(core, call, batch, arrival);
  return arrival;
}

storage::Memory BlankRow(const memory::Call& call, const Batch& batch, const Arrival& arrival) {
  const Turn& turn = *arrival.turn;
  storage::Memory row{{.created_at = FormatRowTime(arrival.time), .created = arrival.time}};
  row.timestamp = turn.time.empty() ? FormatTimestamp(arrival.time) : turn.time;
  row.source = memory::MakeSource(arrival.is_prompt() ? "User" : "Agent", batch.host, "");
  row.provenance = {
      .at = arrival.time, .client = call.by.client, .host = batch.host, .conversation = batch.conversation};
  row.source_id = batch.host;
  row.traits.tier = Tier::kTurn;
  row.conversation = batch.conversation;
  memory::AddMember(row.metadata, "session_id", batch.conversation);
  return row;
}

void MakeRows(const memory::Core& core, const memory::Call& call, const Batch& batch, Arrival& arrival) {
  using storage::Memory;
  const Turn& turn = *arrival.turn;
  Memory row = BlankRow(call, batch, arrival);

  // A cut may take the very line that handed a document over, so the person's words are those of the whole.
  const bool was_pasted = !arrival.pieces.empty() && arrival.pieces.front().voice == storage::Voice::kPasted;
  std::string_view said = arrival.text;
  if (turn.answers && said.starts_with('>'))
    said = utf8::TrimStart(said.substr(std::min(said.find('\n'), said.size())));
  const bool may_be_own = arrival.is_prompt() && !turn.pasted && !turn.scripted && !was_pasted;
  arrival.own_words = may_be_own ? text::OwnWords(said) : "";
  std::erase_if(arrival.candidates, [&](const Memory& candidate) {
    return arrival.text.find(candidate.content) == std::string::npos;
  });

  row.voice = arrival.own_words.size() == said.size() ? storage::Voice::kTyped : storage::Voice::kPasted;
  if (turn.scripted) row.voice = storage::Voice::kScripted;
  if (!arrival.is_prompt()) row.voice = storage::Voice::kAgent;
  arrival.pieces.clear();
  for (const std::string_view part :
       SplitIntoPieces(arrival.text, static_cast<size_t>(core.settings().max_content_length))) {
    Memory& piece = arrival.pieces.emplace_back(row);
    piece.msg_id = storage::PieceId(arrival.id, arrival.pieces.size());
    piece.content = part;
  }
}

std::vector<std::span<Arrival>> Exchanges(std::span<Arrival> arrivals, bool (Arrival::*opens)() const) {
  std::vector<std::span<Arrival>> exchanges;
  while (!arrivals.empty()) {
    const auto next = std::ranges::find_if(arrivals.subspan(1), opens);
    exchanges.emplace_back(arrivals.begin(), next);
    arrivals = {next, arrivals.end()};
  }
  return exchanges;
}

}  // namespace remora::capture
