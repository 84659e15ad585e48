#include "index-service/memory/changes/digests.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <set>

#include "index-service/memory/changes/removal.h"
#include "index-service/memory/core/previews.h"
#include "index-service/memory/core/sources.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/tables/tombstone_table.h"
#include "index-service/text/own_words.h"
#include "index-service/text/small_talk.h"
#include "index-service/text/statements/statements.h"

namespace remora::memory {
namespace {

using storage::Connection;
using storage::Episode;
using storage::Memory;
using Order = storage::RecordFilter::Order;

constexpr size_t kTitleChars = 100;
constexpr size_t kRequestChars = 240;
constexpr size_t kOutcomeChars = 280;
constexpr size_t kFilesKept = 100;
constexpr size_t kFilesShown = 5;
constexpr int kTurnsLookedAt = 64;
// Shorter turns, such as "thanks", "go on" and "Done.", are quoted only if there is nothing longer.
constexpr size_t kLeastInformativeBytes = 24;
constexpr std::string_view kRequestLabel = "Request: ";
constexpr std::string_view kScriptLabel = "Script: ";
constexpr std::string_view kLastRequestLabel = "Last request: ";
constexpr std::string_view kOutcomeLabel = "Outcome: ";

std::string OneLine(std::string_view text, size_t characters) {
  const std::vector<std::string> words = absl::StrSplit(std::string(utf8::Prefix(text, 4 * characters)),
                                                        absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
  return Glimpse(absl::StrJoin(words, " "), characters);
}

// What is nearest to one end of a conversation.
struct End {
  std::optional<Memory> turn;
  std::string request;
  std::string reply;  // At the last end: to that request, or to a short one after it.
  bool is_scripted = false;
  std::set<std::string> projects;  // Of the turns that were looked at.

  void Take(const Memory& next) {
    std::string& kept = IsUsersTurn(next) ? request : reply;
    std::string said = next.voice == storage::Voice::kPasted ? text::OwnWords(next.content) : next.content;
    if (kept.empty() || (kept.size() < kLeastInformativeBytes && said.size() >= kLeastInformativeBytes))
      kept = std::move(said);
    if (!turn) turn = next;
    projects.insert(next.project);
  }
};

// A script's exchanges count only in a conversation that has no others.
absl::StatusOr<End> ReadEnd(Connection& connection, storage::RecordFilter turns, Order order) {
  turns.order = order;
  End end;
  End script{.is_scripted = true};
  bool has_person = false;
  std::vector<Memory> replies;  // Whose prompt is yet to be seen.
  bool was_objected_to = false;
  int seen = 0;
  RETURN_IF_ERROR(storage::MemoryTable(connection).Walk(turns, [&](Memory& turn) {
    if (!IsUsersTurn(turn)) {
      if (!was_objected_to && !text::IsNarration(turn.content)) replies.push_back(std::move(turn));
    } else {
      was_objected_to = order == Order::kNewestFirst && text::Objects(turn.content);
      const bool is_scripted = turn.voice == storage::Voice::kScripted;
      End& taker = is_scripted ? script : end;
      has_person = has_person || !is_scripted;
      if (taker.request.size() < kLeastInformativeBytes) {
        for (const Memory& reply : replies) taker.Take(reply);
        taker.Take(turn);
      }
      replies.clear();
    }
    return ++seen < kTurnsLookedAt && end.request.size() < kLeastInformativeBytes;
  }));
  if (!has_person && script.turn) return script;
  if (end.reply.empty() && (!has_person || seen == kTurnsLookedAt)) {
    for (const Memory& reply : replies) end.Take(reply);
  }
  return end;
}

// The latest edited come last.
std::vector<std::string> JoinFiles(const std::string& keywords, std::span<const std::string> more) {
  std::vector<std::string> files = absl::StrSplit(keywords, '\n', absl::SkipEmpty());
  for (const std::string& path : more) {
    const std::string_view file = utf8::Prefix(path, kRequestChars);
    if (file.empty() || file.find('\n') != std::string_view::npos || std::ranges::count(files, file) > 0)
      continue;
    files.emplace_back(file);
    if (files.size() > kFilesKept) files.erase(files.begin(), files.end() - kFilesKept);
  }
  return files;
}

std::string Summarise(const std::string& title, const End& first, const End& last,
                      std::span<const std::string> files) {
  std::vector<std::string> lines;
  const bool is_scripted = first.is_scripted && last.is_scripted;
  if (is_scripted) lines.push_back(std::string(kScriptLabel) + OneLine(first.request, kRequestChars));
  if (!title.empty()) lines.push_back(title);
  if (!first.request.empty() && !is_scripted)
    lines.push_back(std::string(kRequestLabel) + OneLine(first.request, kRequestChars));
  if (last.request != first.request && last.request.size() >= kLeastInformativeBytes)
    lines.push_back(std::string(kLastRequestLabel) + OneLine(last.request, kRequestChars));
  if (!last.reply.empty()) lines.push_back(std::string(kOutcomeLabel) + OneLine(last.reply, kOutcomeChars));
  if (!files.empty()) {
    const size_t shown = std::min(files.size(), kFilesShown);
    lines.push_back("Files: " + absl::StrJoin(files.last(shown), ", "));
    if (shown < files.size()) lines.back() += fmt::format(" and {} more", files.size() - shown);
  }
  return lines.empty() ? "Pasted text" : absl::StrJoin(lines, "\n");
}

// `quote` is the start of a turn. A turn takes all of it, and a candidate its own sentence.
void CutFromQuote(const Memory& row, std::string& quote) {
  constexpr std::string_view kEllipsis = "…";
  const bool is_cut = quote.ends_with(kEllipsis);
  const std::string_view shown =
      std::string_view(quote).substr(0, quote.size() - (is_cut ? kEllipsis.size() : 0));
  const std::string said = OneLine(
      row.voice == storage::Voice::kPasted ? text::OwnWords(row.content) : row.content, kOutcomeChars);
  if (row.traits.tier == Tier::kTurn) {
    if (is_cut ? said.starts_with(shown) : said == shown) quote.clear();
    return;
  }
  const size_t start = shown.find(utf8::Prefix(said, kLeastInformativeBytes));
  if (start != std::string_view::npos &&
      (shown.substr(start).starts_with(said) || (is_cut && said.starts_with(shown.substr(start)))))
    quote.erase(start, said.size());
}

}  // namespace

std::string DigestWithout(const Episode& digest, std::span<const Memory> rows) {
  constexpr std::array kLabels = {kRequestLabel, kScriptLabel, kLastRequestLabel, kOutcomeLabel};
  const std::vector<std::string> lines = absl::StrSplit(digest.summary, '\n');
  std::vector<std::string> kept;
  for (const std::string& line : lines) {
    const auto* const label =
        std::ranges::find_if(kLabels, [&](std::string_view one) { return line.starts_with(one); });
    if (label == kLabels.end()) {
      kept.push_back(line);
      continue;
    }
    std::string quote = line.substr(label->size());
    for (const Memory& row : rows) CutFromQuote(row, quote);
    if (!utf8::Trim(quote).empty()) kept.push_back(std::string(*label).append(utf8::Trim(quote)));
  }
  return absl::StrJoin(kept, "\n");
}

bool IsSmallTalk(const Episode& episode) {
  constexpr size_t kShortestRequest = 12;
  constexpr size_t kShortestDigest = 120;
  const std::string& summary = episode.summary;
  const size_t request = summary.find(kRequestLabel);
  return episode.is_digest() && episode.keywords.empty() && summary.size() < kShortestDigest &&
         request != std::string::npos &&
         summary.substr(request + kRequestLabel.size()).find('\n') < kShortestRequest;
}

bool IsScriptedRun(const Episode& episode) {
  return episode.is_digest() && episode.summary.starts_with(kScriptLabel) &&
         !episode.title.starts_with(kScriptLabel);
}

absl::StatusOr<std::optional<RecordRef>> RenewDigest(Core& core, Connection& connection,
                                                     const storage::LockedAgent& agent,
                                                     const std::string& conversation, std::string_view title,
                                                     std::span<const std::string> files) {
  storage::TombstoneTable tombstones(connection, agent.id);
  ASSIGN_OR_RETURN(const auto deleted, tombstones.TimeOf(storage::Tombstone::Kind::kDigest, conversation));
  if (deleted || conversation.empty()) return std::nullopt;
  ASSIGN_OR_RETURN(const std::optional<Episode> old, storage::FindDigest(connection, agent.id, conversation));
  storage::RecordFilter turns = TurnsOf(agent.id, conversation);
  ASSIGN_OR_RETURN(const End first, ReadEnd(connection, turns, Order::kOldestFirst));
  ASSIGN_OR_RETURN(End last, ReadEnd(connection, turns, Order::kNewestFirst));
  // It has moved on to another repository, whose words must not show in this one.
  if (first.turn && last.turn && last.projects != std::set{first.turn->project}) {
    turns.project = first.turn->project;
    ASSIGN_OR_RETURN(last, ReadEnd(connection, turns, Order::kNewestFirst));
  }
  if (!first.turn || !last.turn) {
    if (old) RETURN_IF_ERROR(EraseRecord(connection, agent, old->ref(), core.now()));
    return std::nullopt;
  }

  Episode digest = old.value_or(Episode());
  digest.project = first.turn->project;
  digest.conversation = conversation;
  digest.host = first.turn->source_id;
  if (!utf8::Trim(title).empty()) digest.title = OneLine(title, kTitleChars);
  ASSIGN_OR_RETURN(const auto untitled, tombstones.TimeOf(storage::Tombstone::Kind::kTitle, conversation));
  if (untitled) digest.title.clear();
  digest.start_time = first.turn->timestamp;
  digest.end_time = last.turn->timestamp;
  // Dated by its last turn, so that episodes sort by when the conversation was active, not by when it was
  // captured.
  digest.created = last.turn->created;
  digest.created_at = last.turn->created_at;
  const std::vector<std::string> edited = JoinFiles(digest.keywords, files);
  digest.keywords = absl::StrJoin(edited, "\n");
  digest.summary = Summarise(digest.title, first, last, edited);

  const bool reworded = !old || old->summary != digest.summary;
  if (!reworded && old->keywords == digest.keywords && old->end_time == digest.end_time &&
      old->title == digest.title)
    return digest.ref();
  storage::EpisodeTable episodes(connection);
  RETURN_IF_ERROR(old ? episodes.Replace(agent, digest) : episodes.Insert(agent, digest));
  if (reworded) RETURN_IF_ERROR(core.vectorizer().Save(connection, agent, digest.ref(), {}).status());
  return digest.ref();
}

}  // namespace remora::memory
