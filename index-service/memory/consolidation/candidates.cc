#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "index-service/memory/changes/edits.h"
#include "index-service/memory/changes/supersede.h"
#include "index-service/memory/consolidation/stages.h"
#include "index-service/storage/turn_ids.h"
#include "index-service/text/claims/claim_index.h"

namespace remora::consolidation {
namespace {

using claims::Claim;
using claims::ClaimIndex;
using claims::Comparison;
using storage::Memory;
using Kind = Comparison::Kind;

constexpr size_t kConversationsToRecur = 2;

// A memory, ready to be compared.
struct Statement {
  Memory memory;
  Claim claim;
  storage::Vector vector;
  absl::Time stated;

  // What is said about the user is compared across projects.
  std::string_view home() const {
    return memory.traits.about_user() ? std::string_view() : std::string_view(memory.project);
  }
  bool confirmed() const { return memory.traits.confirmed.has_value(); }
  bool is_about(std::string_view what) const {
    const std::string tag = fmt::format("{}{}", kAboutTag, what);
    return HasTags(memory.traits.tags, {&tag, 1});
  }
};

// One statement, and the other candidates that say the same.
struct Group {
  Statement first;  // The newest of the confirmed ones, else of all.
  std::vector<Memory> repeats;
  absl::Time stated;  // Most recently.
};

// Whether `wide` applies wherever `narrow` does.
bool Covers(const Statement& wide, const Statement& narrow) {
  return (wide.home().empty() || wide.home() == narrow.home()) &&
         (wide.memory.channel.empty() || wide.memory.channel == narrow.memory.channel);
}

// A confirmed candidate counts as a repeat only of the same words, not of a paraphrase.
bool Repeats(const Statement& candidate, Comparison comparison) {
  return candidate.confirmed() ? comparison.kind == Kind::kEqual : comparison.agrees();
}

class Settler {
 public:
  Settler(Draft& draft, const Survey& survey) : draft_(draft), survey_(survey) {}

  absl::Status Run() {
    RETURN_IF_ERROR(GroupCandidates());
    for (const int64_t id : survey_.about_user) {
      ASSIGN_OR_RETURN(Statement statement, Read(id));
      if (statement.memory.traits.live()) about_user_.push_back(std::move(statement));
    }
    // Newest first, so that nothing is promoted only to be superseded.
    std::vector<const Group*> order;
    order.reserve(groups_.size());
    for (const Group& group : groups_) order.push_back(&group);
    std::ranges::stable_sort(order, std::greater(), &Group::stated);
    for (const Group* group : order) RETURN_IF_ERROR(Settle(*group));
    return absl::OkStatus();
  }

 private:
  Comparison Between(const Statement& a, const Statement& b) const {
    if (a.vector.empty() || a.vector.size() != b.vector.size())
      return Compare(a.claim, b.claim, std::nullopt);
    const float cosine = std::transform_reduce(a.vector.begin(), a.vector.end(), b.vector.begin(), 0.0F);
    return Compare(a.claim, b.claim, draft_.OnCommonScale(cosine));
  }

  // Whether two facts about the user cannot both hold.
  bool Exclude(const Statement& a, const Statement& b) const {
    if (a.memory.channel != b.memory.channel) return false;
    if (a.is_about("role") && b.is_about("role")) return true;
    return a.memory.traits.about_user() && Between(a, b).kind == Kind::kReverses;
  }

  absl::StatusOr<Statement> Read(int64_t id) {
    ASSIGN_OR_RETURN(Memory memory, draft_.Load(id));
    ASSIGN_OR_RETURN(storage::Vector vector, draft_.VectorOf(id));
    Claim claim(memory.content);
    const absl::Time stated = StatedAt(memory);
    return Statement{std::move(memory), std::move(claim), std::move(vector), stated};
  }

  // Each is compared with a group's first alone, so that a chain of near misses cannot drift.
  absl::Status GroupCandidates() {
    std::vector<std::tuple<bool, absl::Time, int64_t>> order;
    for (const int64_t id : survey_.candidates) {
      ASSIGN_OR_RETURN(const Memory memory, draft_.Load(id));
      order.emplace_back(memory.traits.confirmed.has_value(), memory.time(), id);
    }
    std::ranges::sort(order, std::greater());
    for (const auto& [confirmed, time, id] : order) {
      ASSIGN_OR_RETURN(Statement statement, Read(id));
      const std::vector<size_t> near = group_index_.Near(statement.claim);
      const auto same = std::ranges::find_if(near, [&](size_t number) {
        const Statement& first = groups_[number].first;
        return Covers(first, statement) && Covers(statement, first) &&
               Repeats(statement, Between(statement, first));
      });
      const absl::Time stated = statement.stated;
      if (same == near.end()) {
        group_index_.Add(statement.claim, groups_.size());
        groups_.push_back({.first = std::move(statement), .stated = stated});
      } else {
        groups_[*same].repeats.push_back(std::move(statement.memory));
        groups_[*same].stated = std::max(groups_[*same].stated, stated);
      }
    }
    return absl::OkStatus();
  }

  absl::Status Settle(const Group& group) {
    const Statement& first = group.first;
    Memory promoted = first.memory;
    const std::vector<const Statement*> local = LearntInOneProject(first);
    const auto is_elsewhere = [&](const Memory& other) { return other.project != first.memory.project; };
    const bool known_elsewhere =
        std::ranges::any_of(local, [&](const Statement* known) { return is_elsewhere(known->memory); });
    memory::Promote(promoted, known_elsewhere || std::ranges::any_of(group.repeats, is_elsewhere));

    bool outdated = false;
    ASSIGN_OR_RETURN(const std::vector<Draft::Neighbour> neighbours, draft_.Neighbours(promoted));
    for (const auto& [other, cosine] : neighbours) {
      if (!memory::Covers(other, promoted)) continue;
      const Comparison comparison = Compare(Claim(other.content), first.claim, cosine);
      if (Repeats(first, comparison)) {
        RETURN_IF_ERROR(RetireRepeats({&first.memory, 1}, other.id));
        return RetireRepeats(group.repeats, other.id);
      }
      outdated |= comparison.kind == Kind::kReverses && StatedAt(other) > group.stated;
    }

    ASSIGN_OR_RETURN(const bool qualifies, ShouldPromote(group, promoted, outdated, known_elsewhere));
    if (qualifies) return Promote(group, promoted);
    const absl::Time stale = group.stated + absl::Hours(24) * draft_.settings().candidate_days;
    draft_.NoteDue(stale);
    if (stale > draft_.now()) return absl::OkStatus();
    RETURN_IF_ERROR(draft_.Propose(draft_.Retirement(first.memory, "stale")).status());
    for (const Memory& repeat : group.repeats)
      RETURN_IF_ERROR(draft_.Propose(draft_.Retirement(repeat, "stale")).status());
    return absl::OkStatus();
  }

  // `outdated`: a curated memory has since said the opposite.
  absl::StatusOr<bool> ShouldPromote(const Group& group, const Memory& promoted, bool outdated,
                                     bool known_elsewhere) {
    const Statement& first = group.first;
    if (!first.confirmed() && (outdated || !(known_elsewhere || Recurs(group)) || IsContradictedLater(group)))
      return false;
    if (std::ranges::any_of(about_user_, [&](const Statement& known) {
          return known.stated > group.stated && memory::Covers(known.memory, promoted) &&
                 Exclude(first, known) && !Between(known, first).agrees();
        })) {
      return false;
    }
    ASSIGN_OR_RETURN(const bool corrected, draft_.WasCorrectedAfter(first.memory, group.stated));
    if (corrected) return false;
    RETURN_IF_ERROR(ReadEnded());
    return std::ranges::none_of(ended_index_.Near(first.claim), [&](size_t number) {
      const Statement& ended = ended_[number];
      if (!Covers(ended, first) || !Between(ended, first).agrees()) return false;
      const Validity& validity = ended.memory.traits.validity;
      // Only a later confirmation overrides a rejection. A superseded statement may return if it is said
      // again.
      return validity.superseded ? *validity.superseded > group.stated
                                 : validity.retired >= first.memory.traits.confirmed;
    });
  }

  // The memories that say the same about the user, and were learnt in one project.
  std::vector<const Statement*> LearntInOneProject(const Statement& statement) const {
    std::vector<const Statement*> local;
    for (const Statement& known : about_user_) {
      if (statement.memory.traits.about_user() && !known.memory.project.empty() &&
          !storage::TurnOf(known.memory.msg_id).empty() && Between(known, statement).agrees()) {
        local.push_back(&known);
      }
    }
    return local;
  }

  static bool Recurs(const Group& group) {
    std::set<std::string_view> conversations = {group.first.memory.provenance.conversation};
    for (const Memory& repeat : group.repeats) conversations.insert(repeat.provenance.conversation);
    conversations.erase("");
    return conversations.size() >= kConversationsToRecur;
  }

  // Whether the user has since said the opposite, if only once.
  bool IsContradictedLater(const Group& group) const {
    return std::ranges::any_of(group_index_.Near(group.first.claim), [&](size_t number) {
      const Group& other = groups_[number];
      return other.stated > group.stated && Covers(other.first, group.first) &&
             Between(group.first, other.first).kind == Kind::kReverses;
    });
  }

  // Read on demand, because most runs have nothing to promote.
  absl::Status ReadEnded() {
    if (std::exchange(has_read_ended_, true)) return absl::OkStatus();
    for (const int64_t id : survey_.ended) {
      ASSIGN_OR_RETURN(const Memory memory, draft_.Load(id));
      ASSIGN_OR_RETURN(const bool rejected, draft_.WasRejected(memory));
      if (!rejected && !memory.traits.validity.superseded) continue;
      ASSIGN_OR_RETURN(Statement statement, Read(id));
      ended_index_.Add(statement.claim, ended_.size());
      ended_.push_back(std::move(statement));
    }
    return absl::OkStatus();
  }

  absl::Status Promote(const Group& group, const Memory& promoted) {
    const Statement& first = group.first;
    Step step{.changes = {ChangeOf(first.memory)},
              .promoted = Outcome{ItemOf(promoted), first.confirmed() ? "confirmed" : "recurred"}};
    step.changes.front().after = {promoted.project, promoted.traits};
    std::vector<int64_t> widened;
    for (const Statement* known : LearntInOneProject(first)) widened.push_back(known->memory.id);
    const auto is_superseded = [&](const Statement& known) {
      return !IsProtected(known.memory) && memory::Covers(promoted, known.memory) &&
             (Exclude(first, known) || std::ranges::count(widened, known.memory.id) > 0);
    };
    for (const Statement& known : about_user_) {
      if (!is_superseded(known)) continue;
      ASSIGN_OR_RETURN(const Memory old, draft_.Load(known.memory.id));
      Validity& validity = step.changes.emplace_back(ChangeOf(old)).after.traits.validity;
      validity.superseded = std::min(std::max(promoted.time(), old.time()), draft_.now());
      validity.successor = promoted.id;
      step.retired.push_back({ItemOf(old), "superseded", promoted.id});
    }
    ASSIGN_OR_RETURN(const bool accepted, draft_.Propose(std::move(step)));
    if (!accepted) return absl::OkStatus();
    std::erase_if(about_user_, is_superseded);
    if (promoted.traits.about_user())
      about_user_.push_back({promoted, first.claim, first.vector, group.stated});
    return RetireRepeats(group.repeats, promoted.id);
  }

  // A repeat confirms the keeper, as storing it again would.
  absl::Status RetireRepeats(std::span<const Memory> repeats, int64_t keeper_id) {
    for (const Memory& repeat : repeats) {
      ASSIGN_OR_RETURN(const Memory keeper, draft_.Load(keeper_id));
      Step step = draft_.Retirement(repeat, "duplicate", keeper.id);
      Change& kept = step.changes.emplace_back(ChangeOf(keeper));
      if (!IsProtected(keeper) && repeat.time() > StatedAt(keeper))
        kept.after.traits.confirmed = repeat.time();
      for (Statement& known : about_user_) {
        if (known.memory.id == keeper.id) known.stated = std::max(known.stated, repeat.time());
      }
      RETURN_IF_ERROR(draft_.Propose(std::move(step)).status());
    }
    return absl::OkStatus();
  }

  Draft& draft_;
  const Survey& survey_;
  std::vector<Group> groups_;
  ClaimIndex group_index_;
  std::vector<Statement> about_user_;  // Curated and current.
  std::vector<Statement> ended_;       // Rejected or superseded.
  ClaimIndex ended_index_;
  bool has_read_ended_ = false;
};

}  // namespace

absl::Status SettleCandidates(Draft& draft, const Survey& survey) {
  return survey.candidates.empty() ? absl::OkStatus() : Settler(draft, survey).Run();
}

}  // namespace remora::consolidation
