#include "index-service/memory/briefing/past_exchange.h"

#include <algorithm>

#include "common/store/sourced.h"
#include "index-service/memory/briefing/sequel.h"
#include "index-service/memory/briefing/sourced_lessons.h"
#include "index-service/memory/changes/wrong_episodes.h"
#include "index-service/memory/core/sources.h"
#include "index-service/memory/recall/recall.h"
#include "index-service/search/agent_index.h"
#include "index-service/search/rank/lessons.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/tables/retired_captures.h"
#include "index-service/storage/turn_ids.h"
#include "index-service/text/best_run.h"
#include "index-service/text/own_words.h"
#include "index-service/text/secrets/secrets.h"
#include "index-service/text/small_talk.h"
#include "index-service/text/terms.h"

namespace remora::briefing {
namespace {

using storage::Connection;
using storage::Memory;

constexpr size_t kRowsConsidered = 16;
constexpr size_t kBestRows = 4;
constexpr size_t kRequestBytes = 300;
constexpr size_t kReplyBytes = 500;
constexpr size_t kFewestTerms = 3;
// How much of the prompt one passage must say.
constexpr float kShare = 0.6F;
constexpr float kShareWithIdentifier = 0.3F;
constexpr float kShareIfAsked = 0.5F;
constexpr float kCosineIfAsked = 0.5F;
// The score, on the scale of lessons', from which two requests are for the same thing.
constexpr float kSameRequest = 0.75F;

size_t CountTerms(std::string_view text) {
  size_t terms = 0;
  text::ForEachTerm(utf8::Prefix(text, kReplyBytes), [&](const text::Term& /*term*/) { ++terms; });
  return terms;
}

bool IsQuestion(std::string_view text) { return text.ends_with('?') || text.ends_with("？"); }

class ExchangeQuoter {
 public:
  ExchangeQuoter(memory::Core& core, Connection& snapshot, const Audience& audience, std::string_view prompt,
                 List& list)
      : core_(core), snapshot_(snapshot), audience_(audience), prompt_(prompt), list_(list) {}

  absl::Status AddSummary(const memory::Recalled& row, const search::Hit& hit) {
    ASSIGN_OR_RETURN(const auto episode, storage::EpisodeTable(snapshot_).Find(audience_.agent, hit.ref.id));
    ASSIGN_OR_RETURN(const bool is_wrong, episode ? memory::IsMarkedWrong(snapshot_, *episode) : true);
    if (is_wrong) return absl::OkStatus();
    list_.Add(hit.ref, ItemLine(text::BestRun(row.content, prompt_, kReplyBytes).text, SIZE_MAX, "", hit.ref,
                                audience_.zone.OnWall(hit.time, row.timestamp)));
    return absl::OkStatus();
  }

  absl::Status AddCommit(int64_t id) {
    ASSIGN_OR_RETURN(const std::optional<Memory> commit,
                     storage::MemoryTable(snapshot_).Find(audience_.agent, id));
    if (!commit || text::MayHoldCredential(commit->content)) return absl::OkStatus();
    const std::string_view message = commit->content;
    const std::string_view subject = message.substr(0, message.find('\n'));
    const std::string_view body = utf8::Trim(message.substr(subject.size()));
    const std::string said = fmt::format(
        "{}{}{}", utf8::Prefix(subject, kRequestBytes), body.empty() ? "" : ": ",
        body.size() <= kReplyBytes ? std::string(body) : text::BestRun(body, prompt_, kReplyBytes).text);
    list_.Add(commit->ref(), ItemLine(said, SIZE_MAX, WithSource("", *commit), commit->ref(),
                                      audience_.zone.OnWall(commit->time())));
    return absl::OkStatus();
  }

  absl::Status AddTurn(int64_t id) {
    ASSIGN_OR_RETURN(const std::optional<Memory> turn,
                     storage::MemoryTable(snapshot_).Find(audience_.agent, id));
    if (!turn || storage::IsWork(turn->voice) || text::MayHoldCredential(turn->content))
      return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::vector<Memory> exchange,
                     memory::ExchangeOf(snapshot_, turn->agent, storage::TurnOf(turn->msg_id)));
    const Memory& opening = exchange.empty() ? *turn : exchange.front();
    if (opening.voice == storage::Voice::kScripted || turn->voice == storage::Voice::kScripted)
      return absl::OkStatus();
    ASSIGN_OR_RETURN(Sequel sequel, SequelOf(snapshot_, *turn));
    if (sequel.objects) return absl::OkStatus();
    if (memory::IsUsersTurn(*turn)) return AddPrompt(*turn, std::move(sequel.reply));
    // A short message on the way to the result is a step of the work.
    const bool is_step = sequel.reply && turn->content.size() < kReplyBytes;
    if (!is_step && !text::IsNarration(turn->content) && CountTerms(turn->content) >= kFewestTerms)
      Quote(*turn, turn->content, kReplyBytes, "the agent said");
    return absl::OkStatus();
  }

 private:
  // A prompt matches earlier prompts, but their answers are what helps.
  absl::Status AddPrompt(const Memory& prompt, std::optional<Memory> answer) {
    // What it taught comes as a lesson, unless that has been taken back.
    ASSIGN_OR_RETURN(const std::vector<Memory> taught,
                     storage::MemoriesWithMsgIdFrom(snapshot_, prompt.agent, prompt.msg_id + "#"));
    const bool pasted = prompt.voice == storage::Voice::kPasted;
    const std::string said = pasted ? text::OwnWords(prompt.content) : prompt.content;
    if (!taught.empty() || said.empty() ||
        (!pasted && (text::IsRoutine(said) || CountTerms(said) < kFewestTerms)))
      return absl::OkStatus();
    if (answer) {
      ASSIGN_OR_RETURN(const auto former, core_.former_texts().Of(snapshot_, audience_.agent));
      ASSIGN_OR_RETURN(const auto outdated, former->Check(snapshot_, text::Prose(answer->content),
                                                          answer->project, answer->created, core_.now()));
      if (outdated && outdated->current) {
        const Memory& current = *outdated->current;
        list_.Add(current.ref(), MemoryLine(current, kReplyBytes, current.traits.kind, audience_.zone));
      }
      if (outdated) return absl::OkStatus();
      ASSIGN_OR_RETURN(const bool is_wrong, answer->traits.validity.retired
                                                ? true
                                                : storage::RepeatsRetiredTurn(snapshot_, *answer));
      if (CountTerms(answer->content) < (IsQuestion(said) ? 1 : kFewestTerms) ||
          text::MayHoldCredential(answer->content) || is_wrong)
        answer.reset();
    }
    if (!answer && (pasted || IsQuestion(said))) return absl::OkStatus();
    Quote(prompt, said, answer ? kRequestBytes : kReplyBytes,
          pasted ? "the user said, with pasted text" : "the user said");
    // A report of work opens with its result.
    if (answer)
      list_.Add(
          answer->ref(),
          "  " + LineOf(*answer, text::BestRun(answer->content, IsQuestion(said) ? prompt_ : "", kReplyBytes),
                        "the agent answered"));
    return absl::OkStatus();
  }

  void Quote(const Memory& turn, std::string_view text, size_t bytes, std::string_view note) {
    list_.Add(turn.ref(), LineOf(turn, text::BestRun(text, prompt_, bytes), note));
  }

  std::string LineOf(const Memory& turn, const text::SentenceRun& run, std::string_view note) const {
    return ItemLine(run.text, SIZE_MAX, note, turn.ref(), audience_.zone.OnWall(turn.time()));
  }

  memory::Core& core_;
  Connection& snapshot_;
  const Audience& audience_;
  const std::string_view prompt_;
  List& list_;
};

absl::StatusOr<std::vector<RecordRef>> HoldersOfRareTerms(memory::Core& core,
                                                          const memory::RecallQuery& query,
                                                          storage::ModelId model) {
  std::vector<RecordRef> holders;
  RETURN_IF_ERROR(core.Read([&](Connection& snapshot) {
    return core.indexes().With(snapshot, query.agent, model, [&](const search::AgentIndex& index) {
      holders = index.HoldersOfRareTerms({.text = query.text, .scope = query.scope, .now = core.now()});
      return absl::OkStatus();
    });
  }));
  return holders;
}

// The three reasons to give a turn unasked.
struct Grounds {
  bool points_back = false;
  std::vector<RecordRef> rare_term_holders;
  bool stands_alone = false;  // So it may be a request that was made before.

  bool any() const { return points_back || stands_alone || !rare_term_holders.empty(); }
};

bool BearsOn(const memory::Recalled& row, const search::Hit& hit, std::string_view prompt,
             const Grounds& grounds, size_t rank, float cosine) {
  const bool is_request = row.traits.tier == Tier::kTurn && row.source.find(R"("User")") != std::string::npos;
  if (grounds.stands_alone && is_request &&
      search::LessonScore(cosine, hit.words, CountTerms(prompt), 1) >= kSameRequest)
    return true;
  const bool has_rare_term = std::ranges::count(grounds.rare_term_holders, hit.ref) > 0;
  if (rank >= kBestRows || !(grounds.points_back || has_rare_term)) return false;
  const text::SentenceRun run = text::BestRun(row.content, prompt, kReplyBytes);
  if (run.has_identifier && run.share >= kShareWithIdentifier) return true;
  if (!grounds.points_back) return run.shared >= 2 && run.share >= kShare;
  return run.share >= kShareIfAsked || (row.content.size() <= kReplyBytes && cosine >= kCosineIfAsked);
}

absl::Status AddBest(memory::Core& core, Connection& snapshot, const Audience& audience,
                     std::string_view prompt, const Grounds& grounds, std::span<const memory::Recalled> rows,
                     List& list) {
  ExchangeQuoter quoter(core, snapshot, audience, prompt, list);
  const size_t before = list.size();
  for (size_t rank = 0; rank < rows.size() && list.size() == before; ++rank) {
    const memory::Recalled& row = rows[rank];
    if (!row.match || row.outdated) continue;
    const search::Hit& hit = *row.match;
    const float cosine =
        search::OnCommonScale(hit.cosine.value_or(0), static_cast<float>(core.model_similarity()));
    if (!BearsOn(row, hit, prompt, grounds, rank, cosine)) continue;
    // Or each prompt would dig up a weaker match than the one before.
    if (list.Has(hit.ref)) break;
    if (hit.ref.kind == RecordKind::kEpisode) RETURN_IF_ERROR(quoter.AddSummary(row, hit));
    if (row.traits.tier == Tier::kTurn) RETURN_IF_ERROR(quoter.AddTurn(hit.ref.id));
    if (IsCommit(row.traits)) RETURN_IF_ERROR(quoter.AddCommit(hit.ref.id));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status AddPastExchange(memory::Core& core, const memory::Call& call, const Audience& audience,
                             const Context& context, const memory::Question& question, bool has_lesson,
                             List& list) {
  if (text::IsRoutine(question.words)) return absl::OkStatus();
  const std::optional<std::string> past = text::SubjectInThePast(question.words);
  if (past && text::IsRoutine(*past)) return absl::OkStatus();
  const memory::RecallQuery query{.agent = audience.agent,
                                  .text = past.value_or(question.words),
                                  .scope = {.project = audience.project,
                                            .digests = false,
                                            .own_conversation = audience.conversation,
                                            .own_since = context.since},
                                  .limit = kRowsConsidered,
                                  .strict = true};
  Grounds grounds{.points_back = past.has_value()};
  if (!has_lesson && !grounds.points_back) {
    ASSIGN_OR_RETURN(grounds.rare_term_holders, HoldersOfRareTerms(core, query, question.meaning.model));
    grounds.stands_alone = !question.meaning.vectors.empty() && !text::IsFollowUp(query.text) &&
                           CountTerms(query.text) >= kFewestTerms;
  }
  if (!grounds.any()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const memory::RankedRows ranked, memory::RankRows(core, call, query));
  return core.Read([&](Connection& snapshot) {
    return AddBest(core, snapshot, audience, query.text, grounds, ranked.rows, list);
  });
}

}  // namespace remora::briefing
