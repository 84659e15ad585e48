#include "index-service/memory/consolidation/draft.h"

#include <algorithm>

#include "common/hash.h"
#include "common/utf8.h"
#include "index-service/memory/core/owned_record.h"
#include "index-service/memory/graph/carry_declarations.h"
#include "index-service/search/agent_index.h"
#include "index-service/storage/tables/injection_table.h"
#include "index-service/storage/tables/mark_table.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/turn_ids.h"

namespace remora::consolidation {
namespace {

using storage::Mark;
using storage::MarkTable;
using storage::Memory;
using storage::MemoryTable;

constexpr size_t kPreviewCharacters = 200;
constexpr size_t kNeighbours = 8;

}  // namespace

Change ChangeOf(const Memory& memory) {
  const MutableFields fields{memory.project, memory.traits};
  return {.id = memory.id, .text_hash = StableHash(memory.content), .before = fields, .after = fields};
}

Item ItemOf(const Memory& memory) {
  return {.id = memory.id,
          .project = memory.project,
          .preview = std::string(utf8::Prefix(memory.content, kPreviewCharacters))};
}

bool IsProtected(const Memory& memory) { return memory::IsLocked(memory) || memory.traits.pinned; }

absl::Time StatedAt(const Memory& memory) {
  return std::max({memory.time(), memory.traits.confirmed.value_or(absl::InfinitePast()),
                   memory.traits.validity.from.value_or(absl::InfinitePast())});
}

std::string MarkSubject(int64_t id, Tier tier) { return fmt::format("{} {}", NameOf(tier), id); }

absl::Status Draft::CheckGoing() const {
  return request_.keep_going() ? absl::OkStatus() : absl::CancelledError("consolidation was interrupted");
}

void Draft::Overlay(Memory& memory) const {
  const auto last = last_steps_.find(memory.id);
  if (last == last_steps_.end()) return;
  const MutableFields& planned =
      std::ranges::find(steps_[last->second].changes, memory.id, &Change::id)->after;
  memory.project = planned.project;
  memory.traits = planned.traits;
}

absl::Status Draft::ForEach(Tier tier, absl::FunctionRef<absl::Status(Memory&)> visit) {
  return MemoryTable(snapshot_).ForEach({.agent = request_.agent, .tier = tier}, [&](Memory& memory) {
    RETURN_IF_ERROR(CheckGoing());
    return visit(memory);
  });
}

absl::Status Draft::ForEachEndedOrAboutUser(absl::FunctionRef<absl::Status(Memory&)> visit) {
  constexpr int64_t kLatest = 2000;
  ASSIGN_OR_RETURN(std::vector<Memory> ended,
                   storage::EndedMemories(snapshot_, request_.agent, absl::UnixEpoch(), kLatest));
  for (Memory& memory : ended) {
    if (memory.traits.validity.At(now_) != Currency::kCurrent) RETURN_IF_ERROR(visit(memory));
  }
  return MemoryTable(snapshot_).ForEach({.agent = request_.agent,
                                         .order = storage::RecordFilter::Order::kOldestFirst,
                                         .tier = Tier::kCurated,
                                         .shelf = std::string(storage::kAboutShelf)},
                                        visit);
}

absl::StatusOr<Memory> Draft::Load(int64_t id) {
  RETURN_IF_ERROR(CheckGoing());
  ASSIGN_OR_RETURN(std::optional<Memory> memory, MemoryTable(snapshot_).Find(request_.agent, id));
  if (!memory) return NotFound("memory {} is not in the snapshot", id);
  Overlay(*memory);
  return *std::move(memory);
}

absl::StatusOr<std::vector<Memory>> Draft::Predecessors(int64_t id) {
  ASSIGN_OR_RETURN(std::vector<Memory> memories, storage::PredecessorsOf(snapshot_, request_.agent, id));
  for (Memory& memory : memories) Overlay(memory);
  return memories;
}

absl::StatusOr<std::vector<Memory>> Draft::SiblingsOf(const Memory& candidate) {
  const std::string turn(storage::TurnOf(candidate.msg_id));
  if (turn.empty()) return std::vector<Memory>();
  return storage::MemoriesWithMsgIdFrom(snapshot_, request_.agent, turn + "#");
}

absl::StatusOr<std::vector<Draft::Neighbour>> Draft::Neighbours(const Memory& memory) {
  ASSIGN_OR_RETURN(const storage::Vector vector, VectorOf(memory.id));
  search::Query query{.text = memory.content, .vector = vector, .limit = kNeighbours, .now = now_};
  if (!memory.project.empty()) query.scope.project = memory.project;
  query.scope.channel = memory.channel;
  std::vector<search::Neighbour> found;
  RETURN_IF_ERROR(
      core_.indexes().With(snapshot_, request_.agent, model_, [&](const search::AgentIndex& index) {
        query.scope.tier = Tier::kCurated;
        found = index.Neighbours(query);
        // To the index, what is about to be promoted is still a candidate.
        query.scope.tier = Tier::kCandidate;
        if (promotes_) std::ranges::copy(index.Neighbours(query), std::back_inserter(found));
        // Among many turns, the words that two rules share may be too common to be followed.
        for (const search::LessonHit& hit :
             is_for_fresh() ? index.Lessons(query) : std::vector<search::LessonHit>()) {
          if (std::ranges::count(found, RecordRef{.id = hit.id}, &search::Neighbour::ref) == 0)
            found.push_back({{.id = hit.id}});
        }
        return absl::OkStatus();
      }));

  std::vector<Neighbour> neighbours;
  for (const auto& [ref, cosine] : found) {
    if (ref.id == memory.id) continue;
    absl::StatusOr<Memory> other = Load(ref.id);
    if (absl::IsNotFound(other.status())) continue;  // The index may be ahead of the snapshot.
    RETURN_IF_ERROR(other.status());
    if (other->traits.live() && other->traits.validity.At(now_) == Currency::kCurrent)
      neighbours.push_back(
          {*std::move(other), cosine ? std::optional(OnCommonScale(*cosine)) : std::nullopt});
  }
  return neighbours;
}

absl::StatusOr<storage::Vector> Draft::VectorOf(int64_t id) {
  RETURN_IF_ERROR(CheckGoing());
  ASSIGN_OR_RETURN(std::vector<storage::Vector> vectors,
                   storage::VectorTable(snapshot_).Find(request_.agent, {.id = id}, model_));
  return vectors.empty() ? storage::Vector() : std::move(vectors.front());
}

float Draft::OnCommonScale(float cosine) const {
  return search::OnCommonScale(cosine, static_cast<float>(core_.model_similarity()));
}

absl::StatusOr<bool> Draft::WasRejected(const Memory& memory) {
  Validity validity = memory.traits.validity;
  const std::optional<absl::Time> retired = std::exchange(validity.retired, std::nullopt);
  if (!retired || validity.At(*retired) != Currency::kCurrent) return false;
  // An undo leaves what its run added as something that never held, which is no verdict on it.
  if (memory.traits.tier == Tier::kCurated && *retired <= memory.created) return false;
  ASSIGN_OR_RETURN(const std::optional<absl::Time> by_upkeep,
                   MarkTable(snapshot_, request_.agent)
                       .Find(Mark::kConsolidated, MarkSubject(memory.id, memory.traits.tier)));
  // An export carries no marks, but a candidate that went stale is known by its age.
  const bool went_stale = !by_upkeep && memory.traits.tier == Tier::kCandidate &&
                          *retired >= StatedAt(memory) + absl::Hours(24) * settings().candidate_days;
  return by_upkeep != retired && !went_stale;
}

absl::StatusOr<bool> Draft::WasCorrectedAfter(const Memory& candidate, absl::Time time) {
  ASSIGN_OR_RETURN(const auto former, core_.former_texts().Of(snapshot_, request_.agent));
  ASSIGN_OR_RETURN(
      const std::optional<memory::Outdated> outdated,
      former->Check(snapshot_, text::Prose(candidate.content), candidate.project, candidate.created, now_));
  return outdated && outdated->current && outdated->current->provenance.at > time;
}

absl::StatusOr<absl::Time> Draft::LastCalledFor(int64_t id) {
  if (!last_called_for_) {
    ASSIGN_OR_RETURN(const auto times, storage::InjectionTable(snapshot_, request_.agent).LastCalledFor());
    last_called_for_.emplace(times.begin(), times.end());
  }
  const auto found = last_called_for_->find(id);
  return found == last_called_for_->end() ? absl::InfinitePast() : found->second;
}

absl::StatusOr<bool> Draft::KeepsBoth(int64_t a, int64_t b) {
  ASSIGN_OR_RETURN(const std::optional<absl::Time> kept,
                   MarkTable(snapshot_, request_.agent).Find(Mark::kKeptBoth, storage::PairOf(a, b)));
  return kept.has_value();
}

absl::StatusOr<bool> Draft::HasDeclarations(int64_t id) {
  ASSIGN_OR_RETURN(const auto declared, memory::DeclarationsOf(snapshot_, request_.agent, {.id = id}));
  return !declared.mentions.empty() || !declared.relations.empty();
}

Step Draft::Retirement(const Memory& memory, std::string_view reason, int64_t in_favour_of) const {
  Step step{.changes = {ChangeOf(memory)}, .retired = {{ItemOf(memory), reason, in_favour_of}}};
  step.changes.front().after.traits.validity.retired = now_;
  return step;
}

absl::StatusOr<bool> Draft::Propose(Step step) {
  if (request_.unattended) {
    // An undo leaves the mark. So if it is there, this step has been applied and undone.
    const Change& first = step.changes.front();
    ASSIGN_OR_RETURN(const std::optional<absl::Time> done,
                     MarkTable(snapshot_, request_.agent)
                         .Find(Mark::kConsolidated, MarkSubject(first.id, first.before.traits.tier)));
    if (done && !(step.promoted && first.before.traits.confirmed > done)) {
      has_held_back_ = true;
      return false;
    }
  }
  for (const Change& change : step.changes) last_steps_[change.id] = steps_.size();
  promotes_ |= step.promoted.has_value();
  steps_.push_back(std::move(step));
  return true;
}

void Draft::NoteDue(absl::Time time) {
  if (time > now_) next_due_ = std::min(next_due_, time);
}

}  // namespace remora::consolidation
