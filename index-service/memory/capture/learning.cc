#include "index-service/memory/capture/learning.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "common/utf8.h"
#include "index-service/memory/consolidation/consolidate.h"
#include "index-service/memory/core/sources.h"
#include "index-service/memory/core/statement_finder.h"
#include "index-service/storage/tables/injection_table.h"
#include "index-service/storage/tables/mark_table.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/turn_ids.h"
#include "index-service/text/secrets/secrets.h"
#include "index-service/text/small_talk.h"

namespace remora::capture {
namespace {

using storage::Connection;
using storage::Memory;
using text::Statement;

constexpr size_t kRequestChars = 160;
constexpr int kTurnsSearchedForRequest = 64;
// What was said longer ago came with an import, which reports it.
constexpr absl::Duration kNewsFor = absl::Hours(24 * 7);

Traits TraitsOf(const Statement& statement, absl::Time time) {
  using enum Statement::Kind;
  Traits traits{.kind = "fact", .tier = Tier::kCandidate};
  const auto about = [&](std::string_view what) { traits.tags = {fmt::format("{}{}", kAboutTag, what)}; };
  if (statement.kind == kRule || statement.kind == kCorrection) traits.kind = "rule";
  if (statement.kind == kDecision) traits.kind = "decision";
  if (statement.kind == kPreference) about(traits.kind = "preference");
  if (statement.kind == kRole) about("role");
  if (statement.kind == kStack) about("stack");
  if (statement.insisted) traits.confirmed = time;
  return traits;
}

void AddCandidate(Arrival& prompt, Statement statement) {
  Memory& candidate = prompt.candidates.emplace_back(prompt.pieces.front());
  candidate.msg_id = storage::CandidateId(prompt.id, statement.place);
  candidate.traits = TraitsOf(statement, prompt.time);
  candidate.content = std::move(statement.text);
  candidate.sources = {prompt.id};
  candidate.voice = storage::Voice::kNone;
  candidate.conversation.clear();
  candidate.metadata = Memory().metadata;
  const bool always = statement.insisted || candidate.traits.about_user() ||
                      (statement.general && candidate.traits.kind == "rule");
  if (!always) prompt.occasional.insert(candidate.msg_id);
}

// The first line of what `turn` asks for, word for word. Empty unless it is a typed request for some work.
std::string RequestOf(const Memory& turn) {
  if (turn.voice != storage::Voice::kTyped) return "";
  std::string_view line = utf8::Trim(turn.content);
  line = line.substr(0, std::min({line.find_first_of("\r\n"), line.find("”"), line.size()}));
  const std::string_view start = utf8::Prefix(line, kRequestChars);
  line = utf8::Trim(start.size() < line.size() ? start.substr(0, start.rfind(' ')) : line);
  const bool asks = !text::IsApproval(line) && !text::Objects(line) && !text::MayHoldCredential(turn.content);
  return asks ? std::string(line) : "";
}

absl::StatusOr<std::string> StoredRequestBefore(Connection& connection, const Batch& batch, absl::Time time) {
  storage::RecordFilter earlier = memory::TurnsOf(batch.agent, batch.conversation);
  earlier.order = storage::RecordFilter::Order::kNewestFirst;
  earlier.older_than = {time, INT64_MAX};
  std::string request;
  int seen = 0;
  RETURN_IF_ERROR(storage::MemoryTable(connection).Walk(earlier, [&](const Memory& turn) {
    request = RequestOf(turn);
    return request.empty() && ++seen < kTurnsSearchedForRequest;
  }));
  return request;
}

// Paraphrases are known by their vectors, which the queue would bring too late.
absl::Status EmbedAtOnce(memory::Core& core, const memory::Call& call, const std::string& agent,
                         std::span<const Memory> candidates) {
  std::vector<memory::RecordVectors> vectors;
  for (const Memory& candidate : candidates) {
    memory::RecordVectors own = core.vectorizer().EmbedNow(memory::TextsToEmbed(candidate), call.deadline);
    if (own.vectors.empty()) break;
    vectors.push_back(std::move(own));
  }
  if (vectors.empty()) return absl::OkStatus();
  return core.Write([&](Connection& connection) -> absl::Status {
    ASSIGN_OR_RETURN(const auto owner, storage::ChangeLog(connection).LockIfPresent(agent));
    for (size_t i = 0; owner && i < vectors.size(); ++i) {
      ASSIGN_OR_RETURN(const auto stored, storage::MemoryTable(connection).Find(agent, candidates[i].id));
      if (stored && memory::EmbedAlike(*stored, candidates[i]))
        RETURN_IF_ERROR(core.vectorizer().Save(connection, *owner, stored->ref(), vectors[i]).status());
    }
    return absl::OkStatus();
  });
}

// A lesson that the user had to repeat to an agent that had been given it is badly worded, or ignored.
absl::Status NoteCorrectedAgain(Connection& connection, const std::string& agent,
                                std::span<const Memory> candidates, const consolidation::Report& report) {
  storage::InjectionTable injections(connection, agent);
  for (const consolidation::Outcome& outcome : report.retired) {
    for (const Memory& said : candidates) {
      if (outcome.reason != "duplicate" || (said.id != outcome.item.id && said.id != outcome.in_favour_of))
        continue;
      const RecordRef earlier{.id = said.id == outcome.item.id ? outcome.in_favour_of : outcome.item.id};
      ASSIGN_OR_RETURN(const bool given,
                       injections.WasGiven(said.provenance.conversation, earlier, said.created));
      if (given)
        RETURN_IF_ERROR(injections.Add({said.provenance.conversation,
                                        said.created,
                                        storage::kCorrectedAgain,
                                        {.id = outcome.in_favour_of}}));
    }
  }
  return absl::OkStatus();
}

absl::Status Settle(memory::Core& core, const memory::Call& call, const std::string& agent,
                    std::span<const Memory> candidates) {
  RETURN_IF_ERROR(EmbedAtOnce(core, call, agent, candidates));
  consolidation::Request request{.agent = agent, .unattended = true};
  for (const Memory& candidate : candidates) request.fresh.push_back(candidate.id);
  ASSIGN_OR_RETURN(const consolidation::Report report, consolidation::Consolidate(core, {}, request));
  if (report.retired.empty()) return absl::OkStatus();
  core.injections().Flush();
  return core.Write(
      [&](Connection& connection) { return NoteCorrectedAgain(connection, agent, candidates, report); });
}

}  // namespace

absl::Status FindCandidates(memory::Core& core, const memory::Call& call, const Batch& batch,
                            std::span<Arrival> arrivals) {
  memory::StatementFinder finder(core, call);
  std::optional<std::string> reply;
  for (Arrival& arrival : arrivals) {
    if (arrival.is_call() || arrival.pieces.empty()) continue;
    if (!arrival.own_words.empty()) {
      if (!reply) {
        ASSIGN_OR_RETURN(reply, core.Read([&](Connection& snapshot) {
          return memory::ReplyBefore(snapshot, batch.agent, batch.conversation, arrival.time);
        }));
      }
      for (Statement& statement : finder.Find({.reply = *reply, .prompt = arrival.own_words})) {
        if (arrival.text.find(statement.text) != std::string::npos)
          AddCandidate(arrival, std::move(statement));
      }
    }
    if (!arrival.is_prompt()) reply = arrival.text;
  }
  return absl::OkStatus();
}

absl::Status QuoteRequests(Connection& connection, const Batch& batch, std::span<const Arrival> arrivals,
                           std::span<Memory> rows) {
  for (size_t i = 0; i < rows.size(); ++i) {
    Memory& candidate = rows[i];
    if (candidate.traits.tier != Tier::kCandidate || std::ranges::none_of(arrivals, [&](const Arrival& one) {
          return one.occasional.contains(candidate.msg_id);
        }))
      continue;
    std::string request;
    for (size_t before = i; before > 0 && request.empty(); --before) {
      if (storage::TurnOf(rows[before - 1].msg_id) != storage::TurnOf(candidate.msg_id))
        request = RequestOf(rows[before - 1]);
    }
    if (request.empty()) {
      ASSIGN_OR_RETURN(request, StoredRequestBefore(connection, batch, candidate.created));
    }
    if (!request.empty()) candidate.traits.when = QuotedWhen(request);
  }
  return absl::OkStatus();
}

absl::Status NoteNews(Connection& connection, const Batch& batch, const std::string& project,
                      std::span<const Arrival> arrivals, absl::Time now) {
  const auto first = std::ranges::find_if(arrivals, [&](const Arrival& arrival) {
    return arrival.time > now - kNewsFor && arrival.fate == Arrival::Fate::kNew &&
           !arrival.candidates.empty();
  });
  if (first == arrivals.end()) return absl::OkStatus();
  storage::MarkTable marks(connection, batch.agent);
  ASSIGN_OR_RETURN(const std::optional<absl::Time> since, marks.Find(storage::Mark::kUnshown, project));
  return marks.Put(storage::Mark::kUnshown, project, std::min(since.value_or(first->time), first->time));
}

void SettleAtOnce(memory::Core& core, const memory::Call& call, const std::string& agent,
                  std::span<const Memory> candidates) {
  if (candidates.empty()) return;
  if (const absl::Status status = Settle(core, call, agent, candidates); !status.ok())
    spdlog::warn("new candidates are left to consolidation: {}", Message(status));
}

}  // namespace remora::capture
