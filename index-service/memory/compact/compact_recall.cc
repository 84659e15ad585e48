#include "index-service/memory/compact/compact_recall.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>

#include "common/utf8.h"
#include "index-service/memory/briefing/block.h"
#include "index-service/memory/compact/page.h"
#include "index-service/memory/compact/period_text.h"
#include "index-service/memory/compact/worth.h"
#include "index-service/memory/recall/legacy_order.h"
#include "index-service/memory/recall/quoting.h"
#include "index-service/text/token_estimate.h"

namespace remora::compact {
namespace {

// Ranked beyond the limit, to stand in for the rows that are dropped.
constexpr size_t kSpareRows = 10;
constexpr size_t kRefsNamed = 5;

// An excerpt's share of the budget. The best row and a stored one get more than a turn.
constexpr double kLongExcerpt = 0.16;
constexpr double kShortExcerpt = 0.09;
constexpr double kFewestTokens = 30;
// Cutting off less than this share would save little, and might cost a call.
constexpr double kLeastSaving = 0.25;

// What a reply does not show.
struct Omissions {
  bool cut = false;
  std::vector<RecordRef> no_room;
  bool beyond_limit = false;
  bool weak = false;
};

// It names the tool or the argument that brings each.
std::string LastLine(const Omissions& omitted) {
  std::vector<std::string> unread;
  if (omitted.cut) unread.emplace_back("the rest of cut rows");
  const size_t named = std::min(omitted.no_room.size(), kRefsNamed);
  for (size_t i = 0; i < named; ++i) unread.push_back(omitted.no_room[i].ToString());
  if (named < omitted.no_room.size())
    unread.push_back(fmt::format("{} more", omitted.no_room.size() - named));
  std::vector<std::string> parts;
  if (!unread.empty())
    parts.push_back(absl::StrJoin(unread, ", ") +
                    (named > 0 ? " (get_contents, or max_tokens)" : " (get_contents)"));
  if (omitted.beyond_limit) parts.emplace_back("more matches (limit)");
  if (omitted.weak) parts.emplace_back("weak matches (deep)");
  return parts.empty() ? "" : fmt::format("Left out: {}.\n", absl::StrJoin(parts, "; "));
}

// The repair is left out where it would crowd out the rows.
std::string NoteLine(const memory::RecallNotes& notes, int64_t max_tokens) {
  std::string note;
  if (notes.awaiting_vectors > 0)
    note = fmt::format(" Rows not yet indexed for meaning: {}.", notes.awaiting_vectors);
  if (notes.advisory) {
    note += " " + briefing::Inert(notes.advisory->reason);
    const std::string repair = " " + briefing::Inert(notes.advisory->runbook);
    if (TokensOf(repair) <= max_tokens / 4) note += repair;
  }
  return note.empty() ? "" : fmt::format("Note:{}\n", note);
}

// The best statements, or if they leave much of the room unused, as a lone heading does, the best one with
// its neighbours.
std::string ExcerptOf(const text::Quoter& quoter, size_t characters) {
  text::Quote quote = quoter.Best(characters);
  if (utf8::Length(quote.content) < characters * 2 / 3) {
    text::Quote around = quoter.Around(characters);
    if (around.content.size() > quote.content.size()) quote = std::move(around);
  }
  return quote.ranges.empty() || quote.ranges.front().begin == 0 ? quote.content : "…" + quote.content;
}

class PageFiller {
 public:
  PageFiller(storage::Connection& snapshot, const memory::RecallQuery& query,
             const memory::Question& question, int64_t max_tokens, Page& page)
      : snapshot_(snapshot), query_(query), question_(question), max_tokens_(max_tokens), page_(page) {}

  // False if there is no room for it.
  absl::StatusOr<bool> Add(const Entry& entry, bool is_best) {
    const std::string& whole = entry.row.content;
    const double excerpt = is_best || !entry.captured() ? kLongExcerpt : kShortExcerpt;
    const double share = query_.full_content ? 1 : excerpt;
    const double allowance = std::max(share * static_cast<double>(max_tokens_), kFewestTokens);
    const auto tokens = static_cast<double>(TokensOf(whole));
    const bool wanted_whole = entry.never_cut || query_.full_content;
    if ((wanted_whole || tokens * (1 - kLeastSaving) <= allowance) && page_.Show(entry, whole)) return true;
    if (entry.never_cut || (query_.full_content && !is_best) || tokens <= kFewestTokens) return false;

    // The stored vectors are those of the present text.
    const memory::Question words{.words = question_.words};
    ASSIGN_OR_RETURN(const text::Quoter quoter, QuoterFor(snapshot_, query_.agent, entry.ref, whole,
                                                          entry.row.earlier_text ? words : question_));
    const double characters_per_token = static_cast<double>(utf8::Length(whole)) / tokens;
    for (auto size = static_cast<int64_t>(std::min(allowance, tokens * (1 - kLeastSaving)));
         static_cast<double>(size) >= kFewestTokens; size = size * 3 / 4) {
      const auto characters = static_cast<size_t>(static_cast<double>(size) * characters_per_token);
      if (page_.Show(entry, ExcerptOf(quoter, std::max<size_t>(characters, 1)))) return true;
    }
    return false;
  }

 private:
  storage::Connection& snapshot_;
  const memory::RecallQuery& query_;
  const memory::Question& question_;
  const int64_t max_tokens_;
  Page& page_;
};

}  // namespace

absl::StatusOr<std::string> Recall(memory::Core& core, const memory::Call& call,
                                   const memory::RecallQuery& query, int64_t max_tokens,
                                   const ClientZone& zone) {
  if (query.period) return ListPeriod(core, query, max_tokens, zone);
  memory::RecallQuery wider = query;
  // A cue seats its rows within the limit that it is given.
  if (query.limit > 0 && !query.time_cue) wider.limit += kSpareRows;
  ASSIGN_OR_RETURN(memory::RankedRows ranked, memory::RankRows(core, call, wider));
  const memory::Question question = memory::QuestionOf(query.text, query.extra_terms, ranked.query);
  const std::string note = NoteLine(ranked, max_tokens);
  std::vector<memory::Recalled> shown;
  std::string text;
  RETURN_IF_ERROR(core.Read([&](storage::Connection& snapshot) -> absl::Status {
    ASSIGN_OR_RETURN(std::vector<Entry> entries, ReadEntries(snapshot, query, ranked.rows, zone, core.now()));
    Omissions omitted{.weak = !query.deep && DropWeak(entries)};
    DropRepeats(entries);
    omitted.beyond_limit = entries.size() > query.limit;
    if (omitted.beyond_limit) entries.resize(query.limit);

    // The last line is at its longest if it names the rows with the highest numbers.
    Omissions most = omitted;
    most.cut = true;
    for (const Entry& entry : entries) most.no_room.push_back({.id = entry.ref.id});
    std::ranges::sort(most.no_room, std::greater());
    Page page(max_tokens - TokensOf(note) - text::EstimateTokens(LastLine(most)));
    PageFiller filler(snapshot, query, question, max_tokens, page);
    shown.clear();
    for (const Entry& entry : entries) {
      ASSIGN_OR_RETURN(const bool added, filler.Add(entry, &entry == &entries.front()));
      added ? shown.push_back({.match = entry.row.match}) : omitted.no_room.push_back(entry.ref);
    }
    omitted.cut = page.HasCutRows();
    text = (entries.empty() ? "Nothing relevant was found.\n" : page.Text()) + note + LastLine(omitted);
    return absl::OkStatus();
  }));
  memory::CountRecalls(core, call, query, shown);
  text.pop_back();
  return text;
}

}  // namespace remora::compact
