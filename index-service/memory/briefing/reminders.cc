#include "index-service/memory/briefing/reminders.h"

#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include <algorithm>

#include "index-service/memory/core/previews.h"
#include "index-service/memory/core/sources.h"
#include "index-service/memory/recall/quoting.h"
#include "index-service/memory/recall/recall.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/turn_ids.h"
#include "index-service/text/literals.h"
#include "index-service/text/own_words.h"
#include "index-service/text/secrets/secrets.h"
#include "index-service/text/terms.h"

namespace remora::briefing {
namespace {

using memory::Recalled;
using storage::Connection;
using storage::Memory;

constexpr size_t kPromptEndChars = 500;
constexpr size_t kReminderChars = 400;
constexpr size_t kMostWarnings = 8;
constexpr int kLongestExchange = 64;
// Short texts such as "go on" and "yes, do it" are useless both as queries and as results.
constexpr size_t kFewestPromptTerms = 2;
constexpr size_t kFewestTurnTerms = 3;
// Of the best row's score.
constexpr float kLeastShare = 0.5F;

size_t CountTerms(std::string_view text) {
  size_t terms = 0;
  text::ForEachTerm(utf8::Prefix(text, kReminderChars), [&](const text::Term& /*term*/) { ++terms; });
  return terms;
}

// Collects lines up to the size that an editor accepts.
class List {
 public:
  explicit List(const Context& context) : context_(context) {}

  bool Has(RecordRef ref) const {
    return context_.records.contains(ref) || std::ranges::count(refs_, ref) > 0;
  }
  size_t size() const { return refs_.size(); }

  void Add(RecordRef ref, std::string_view line) {
    constexpr size_t kRoom = kMostInjectedBytes - 300;
    if (Has(ref) || lines_.size() + line.size() > kRoom) return;
    lines_ += line;
    refs_.push_back(ref);
  }

  Block Under(std::string_view heading) && {
    if (refs_.empty()) return {};
    return {.text = Enclose(fmt::format("{}\n{}", heading, lines_)), .refs = std::move(refs_)};
  }

 private:
  const Context& context_;
  std::string lines_;
  std::vector<RecordRef> refs_;
};

// The agent's last reply before the user's next turn. A prompt matches earlier questions, but their answers
// are what helps.
absl::StatusOr<std::optional<Memory>> AnswerTo(Connection& snapshot, const Memory& question) {
  storage::RecordFilter later = memory::TurnsOf(question.agent, question.conversation);
  later.newer_than = {question.created, question.id};
  std::optional<Memory> answer;
  int seen = 0;
  RETURN_IF_ERROR(storage::MemoryTable(snapshot).Walk(later, [&](Memory& turn) {
    if (memory::IsUsersTurn(turn)) return false;
    answer = std::move(turn);
    return ++seen < kLongestExchange;
  }));
  return answer;
}

// Whether it is a script's prompt, or a reply to one.
absl::StatusOr<bool> IsScripted(Connection& snapshot, const Memory& turn) {
  if (memory::IsUsersTurn(turn)) return turn.voice == storage::Voice::kScripted;
  ASSIGN_OR_RETURN(const std::vector<Memory> exchange,
                   memory::ExchangeOf(snapshot, turn.agent, storage::TurnOf(turn.msg_id)));
  return !exchange.empty() && exchange.front().voice == storage::Voice::kScripted;
}

bool IsQuestion(std::string_view text) { return text.ends_with('?') || text.ends_with("？"); }

// The answer to a question may be outdated too. What holds now is then given instead of both.
absl::Status AddTurn(memory::Core& core, Connection& snapshot, const Audience& audience, RecordRef ref,
                     std::string_view text, List& list) {
  ASSIGN_OR_RETURN(const std::optional<Memory> turn,
                   storage::MemoryTable(snapshot).Find(audience.agent, ref.id));
  if (!turn || text::MayHoldCredential(turn->content)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const bool scripted, IsScripted(snapshot, *turn));
  if (scripted) return absl::OkStatus();
  const bool pasted = turn->voice == storage::Voice::kPasted;
  const std::string own = pasted ? text::OwnWords(turn->content) : "";
  if (pasted) text = own;
  if (!pasted && CountTerms(turn->content) < kFewestTurnTerms) return absl::OkStatus();
  if (!memory::IsUsersTurn(*turn)) {
    list.Add(ref, ItemLine(text, kReminderChars, "the agent said", ref, audience.zone.OnWall(turn->time())));
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(std::optional<Memory> answer, AnswerTo(snapshot, *turn));
  if (answer) {
    ASSIGN_OR_RETURN(const auto former, core.former_texts().Of(snapshot, audience.agent));
    ASSIGN_OR_RETURN(const auto outdated, former->Check(snapshot, text::Prose(answer->content),
                                                        answer->project, answer->created, core.now()));
    if (outdated && outdated->current) {
      const Memory& current = *outdated->current;
      list.Add(current.ref(), ItemLine(current.content, kReminderChars, current.traits.kind, current.ref(),
                                       audience.zone.OnWall(current.time(), current.timestamp)));
    }
    if (outdated) return absl::OkStatus();
    const size_t fewest = IsQuestion(turn->content) ? 1 : kFewestTurnTerms;
    if (CountTerms(answer->content) < fewest || text::MayHoldCredential(answer->content)) answer.reset();
  }
  if (text.empty() || (!answer && (pasted || IsQuestion(turn->content)))) return absl::OkStatus();
  list.Add(ref, ItemLine(text, kReminderChars, pasted ? "the user said, with pasted text" : "the user said",
                         ref, audience.zone.OnWall(turn->time())));
  if (answer)
    list.Add(answer->ref(), "  " + ItemLine(answer->content, kReminderChars, "the agent answered",
                                            answer->ref(), audience.zone.OnWall(answer->time())));
  return absl::OkStatus();
}

absl::Status AddRow(memory::Core& core, Connection& snapshot, const Audience& audience,
                    const memory::Question& question, const Recalled& row, const search::Hit& hit,
                    List& list) {
  std::string text = row.content;
  if (hit.ref.kind == RecordKind::kMemory && utf8::Length(text) > kReminderChars) {
    ASSIGN_OR_RETURN(const text::Quoter quoter,
                     memory::QuoterFor(snapshot, audience.agent, hit.ref, row.content, question));
    text = quoter.Best(kReminderChars - 2).content;
    if (!row.content.starts_with(utf8::Prefix(text, 20))) text.insert(0, "…");
  }
  if (row.traits.tier == Tier::kTurn) return AddTurn(core, snapshot, audience, hit.ref, text, list);
  if (hit.ref.kind == RecordKind::kMemory) {
    ASSIGN_OR_RETURN(const auto memory, storage::MemoryTable(snapshot).Find(audience.agent, hit.ref.id));
    if (!memory || audience.LoadsItself(*memory)) return absl::OkStatus();
  }
  const std::string note = row.traits.resolved ? "resolved " + row.traits.kind : row.traits.kind;
  list.Add(hit.ref,
           ItemLine(text, kReminderChars, note, hit.ref, audience.zone.OnWall(hit.time, row.timestamp)));
  return absl::OkStatus();
}

}  // namespace

std::string EndsOf(std::string_view prompt) {
  const size_t length = utf8::Length(prompt);
  if (length <= 2 * kPromptEndChars) return std::string(prompt);
  return fmt::format("{}\n{}", utf8::Prefix(prompt, kPromptEndChars),
                     prompt.substr(utf8::Prefix(prompt, length - kPromptEndChars).size()));
}

// What the context holds is dropped after the cut, not before, or each prompt would dig up weaker matches.
absl::StatusOr<Block> RemindOnPrompt(memory::Core& core, const memory::Call& call, const Audience& audience,
                                     const Context& context, std::string_view prompt, size_t limit) {
  const memory::RecallQuery query{.agent = audience.agent,
                                  .text = EndsOf(utf8::Trim(prompt)),
                                  .scope = {.project = audience.project,
                                            .digests = false,
                                            .own_conversation = audience.conversation,
                                            .own_since = context.since},
                                  .limit = limit,
                                  .strict = true};
  if (limit == 0 || (CountTerms(query.text) < kFewestPromptTerms && text::Literals(query.text).empty()))
    return Block();
  ASSIGN_OR_RETURN(const memory::RankedRows ranked, memory::RankRows(core, call, query));
  if (ranked.rows.empty()) return Block();

  const memory::Question question = memory::QuestionOf(query.text, {}, ranked.query);
  List list(context);
  RETURN_IF_ERROR(core.Read([&](Connection& snapshot) {
    float best = 0;
    absl::flat_hash_set<std::string_view> texts;
    for (const Recalled& row : ranked.rows) {
      if (!row.match || row.outdated) continue;
      const search::Hit& hit = *row.match;
      const bool trails = best > 0 && hit.score < kLeastShare * best;
      best = std::max(best, hit.score);
      if (!trails && texts.insert(row.content).second && !list.Has(hit.ref))
        RETURN_IF_ERROR(AddRow(core, snapshot, audience, question, row, hit, list));
    }
    return absl::OkStatus();
  }));
  return std::move(list).Under(
      "What Remora remembers from earlier conversations that may bear on this prompt:");
}

absl::StatusOr<Block> RemindOnEdit(memory::Core& core, const Audience& audience, const Context& context,
                                   std::span<const std::string> files, const std::string& root) {
  List list(context);
  const absl::Time now = core.now();
  const auto add = [&](const Memory& memory) {
    const Traits& traits = memory.traits;
    if ((traits.kind != "warning" && traits.kind != "rule") || traits.validity.At(now) != Currency::kCurrent)
      return true;
    for (const std::string& pattern : traits.files) {
      if (std::ranges::none_of(files,
                               [&](const std::string& file) { return NamesFile(pattern, file, root); }))
        continue;
      const std::string note = fmt::format("{} for {}", traits.kind, memory::Glimpse(pattern, 100));
      list.Add(memory.ref(), ItemLine(memory.content, kReminderChars, note, memory.ref(),
                                      audience.zone.OnWall(memory.time(), memory.timestamp)));
      break;
    }
    return list.size() < kMostWarnings;
  };
  RETURN_IF_ERROR(core.Read([&](Connection& snapshot) {
    for (const std::string_view shelf :
         {storage::kPinnedShelf, std::string_view("warning"), std::string_view("rule")}) {
      RETURN_IF_ERROR(
          storage::MemoryTable(snapshot).Walk({.agent = audience.agent,
                                               .project = audience.project,
                                               .order = storage::RecordFilter::Order::kNewestFirst,
                                               .tier = Tier::kCurated,
                                               .shelf = std::string(shelf)},
                                              add));
    }
    return absl::OkStatus();
  }));
  return std::move(list).Under(fmt::format("What Remora remembers about editing {}:",
                                           files.size() == 1 ? "this file" : "these files"));
}

bool NamesFile(std::string_view pattern, const std::string& file, const std::string& root) {
  if (pattern.starts_with("./")) pattern.remove_prefix(2);
  while (pattern.ends_with('/')) pattern.remove_suffix(1);
  if (pattern.empty() || file.empty()) return false;
  const std::string glob = absl::StrReplaceAll(
      RE2::QuoteMeta({pattern.data(), pattern.size()}),
      {{R"(\*\*\/)", "(?:.*/)?"}, {R"(\*\*)", ".*"}, {R"(\*)", "[^/]*"}, {R"(\?)", "[^/]"}});
  if (!pattern.starts_with('/')) {
    if (pattern.find_first_of("*?") == std::string_view::npos)
      return fmt::format("/{}/", file).find(fmt::format("/{}/", pattern)) != std::string::npos;
    return RE2::PartialMatch(file, RE2(fmt::format("(?:^|/){}(?:/|$)", glob), RE2::Quiet));
  }
  // A whole path, or one from the project's root.
  const RE2 whole(fmt::format("^{}(?:/|$)", glob), RE2::Quiet);
  if (file.starts_with('/')) return RE2::PartialMatch(file, whole);
  return RE2::PartialMatch("/" + file, whole) || RE2::PartialMatch(root + "/" + file, whole);
}

}  // namespace remora::briefing
