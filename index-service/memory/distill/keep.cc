#include "index-service/memory/distill/keep.h"

#include <algorithm>

#include "common/store/sourced.h"
#include "common/utf8.h"
#include "index-service/memory/changes/edits.h"
#include "index-service/memory/changes/erased.h"
#include "index-service/memory/changes/undo.h"
#include "index-service/memory/consolidation/draft.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/source_and_metadata.h"
#include "index-service/memory/core/sources.h"
#include "index-service/memory/distill/ledger.h"
#include "index-service/memory/records/memories.h"
#include "index-service/storage/tables/mark_table.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/text/claims/claim.h"
#include "index-service/text/secrets/secrets.h"

namespace remora::distill {
namespace {

using storage::Connection;
using storage::Memory;

constexpr const char* kWriter = "distill";
constexpr size_t kLongestLesson = 600;  // In characters.
// In bytes, which suits scripts that say more with a character too. A shorter one is in any conversation.
constexpr size_t kShortestQuote = 12;

bool NeedsUsersWords(const Lesson& lesson) { return lesson.kind == "rule" || lesson.kind == "preference"; }

bool IsWellFormed(const Lesson& lesson) {
  const bool is_finding = lesson.kind == "decision" || lesson.kind == "warning" || lesson.kind == "fact";
  const bool has_occasion = !utf8::Trim(lesson.when).empty() || !lesson.files.empty();
  return (NeedsUsersWords(lesson) || (is_finding && has_occasion)) && !utf8::Trim(lesson.content).empty() &&
         utf8::Length(lesson.content) <= kLongestLesson &&
         utf8::Trim(lesson.quote).size() >= kShortestQuote &&
         !text::MayHoldCredential(lesson.content + "\n" + lesson.when);
}

bool ShareATerm(std::string_view one, std::string_view other) {
  const text::SentenceTerms these(one);
  const text::SentenceTerms those(other);
  return std::ranges::any_of(these.terms(),
                             [&](uint64_t term) { return std::ranges::binary_search(those.terms(), term); });
}

// Whether `passage` bears the lesson out.
Verdict Weigh(const Lesson& lesson, const Passage& passage) {
  if (!passage.Has(lesson.quote)) return Verdict::kNotSaid;
  if (passage.by_user ? !passage.HasFromUser(lesson.quote) : NeedsUsersWords(lesson))
    return Verdict::kNotTheUsers;
  if (passage.objected_to) return Verdict::kObjectedTo;
  // Or any words of the user's would vouch for any rule.
  if (NeedsUsersWords(lesson) && !ShareATerm(lesson.content, lesson.quote)) return Verdict::kNotTheUsers;
  return Verdict::kKept;
}

// A memory that holds in the project, or that did until somebody ended it.
struct Precedent {
  Memory memory;
  claims::Claim claim;
  bool ended = false;
};

class Keeper {
 public:
  Keeper(memory::Core& core, const memory::Call& call, Connection& connection, storage::LockedAgent owner,
         int64_t run)
      : core_(core),
        call_(call),
        connection_(connection),
        owner_(std::move(owner)),
        reviser_(core, connection, owner_, run) {}

  // Returns one of Kept::outcomes.
  absl::StatusOr<int64_t> Keep(const Lesson& lesson, const std::string& conversation,
                               std::span<const Passage> passages) {
    if (!IsWellFormed(lesson)) return Refused(Verdict::kMalformed);
    Verdict verdict = Verdict::kNotSaid;
    for (const Passage& passage : passages) {
      const Verdict own = Weigh(lesson, passage);
      if (own == Verdict::kKept) return Add(lesson, conversation, passage);
      verdict = std::max(verdict, own);
    }
    return Refused(verdict);
  }

 private:
  static int64_t Refused(Verdict verdict) { return -static_cast<int64_t>(verdict); }

  absl::StatusOr<int64_t> Add(const Lesson& lesson, const std::string& conversation, const Passage& source) {
    absl::StatusOr<Memory> made = memory::Edited(
        core_, call_,
        {{.agent = owner_.id, .project = source.project, .created_at = FormatRowTime(now_), .created = now_}},
        {.content = lesson.content, .kind = lesson.kind, .files = lesson.files, .when = lesson.when});
    if (!made.ok()) return Refused(Verdict::kMalformed);
    made->timestamp = source.timestamp;
    made->source = memory::MakeSource(source.by_user ? "User" : "Agent", kWriter, "");
    memory::DeriveAttribution(*made);
    made->sources = {source.turn};
    // It is as old as what it quotes, so that whatever was erased or changed since holds for it.
    made->provenance = {
        .at = source.time, .client = call_.by.client, .host = kWriter, .conversation = conversation};
    ASSIGN_OR_RETURN(const bool erased, IsErased(*made));
    if (erased) return Refused(Verdict::kWithdrawn);
    ASSIGN_OR_RETURN(const Verdict verdict, CompareWithPrecedents(*made, lesson.quote));
    if (verdict != Verdict::kKept) return Refused(verdict);
    RETURN_IF_ERROR(reviser_.Add(*made));
    precedents_.push_back({*made, claims::Claim(made->content)});
    return made->id;
  }

  // Also takes erased phrases out of its `when`.
  absl::StatusOr<bool> IsErased(Memory& lesson) {
    ASSIGN_OR_RETURN(const auto tombstones, storage::TombstoneTable(connection_, owner_.id).List());
    std::vector<storage::Version> none;
    if (memory::Erased(tombstones).Examine(lesson, none).gone) return true;
    return memory::WasErased(connection_, lesson);
  }

  absl::StatusOr<Verdict> CompareWithPrecedents(const Memory& lesson, std::string_view quote) {
    RETURN_IF_ERROR(ReadPrecedents(lesson.project));
    const claims::Claim claim(lesson.content);
    for (const auto& [other, its_claim, ended] : precedents_) {
      const claims::Comparison comparison = Compare(its_claim, claim, std::nullopt);
      if (comparison.agrees() || other.content == lesson.content)
        return ended ? Verdict::kWithdrawn : Verdict::kKnown;
      const bool reversed = comparison.kind == claims::Comparison::Kind::kReverses;
      if (ended ? CameFromTheSameWords(other, lesson, quote)
                : reversed && consolidation::StatedAt(other) > lesson.time())
        return Verdict::kWithdrawn;
    }
    return Verdict::kKept;
  }

  // A model words one lesson differently each time.
  static bool CameFromTheSameWords(const Memory& other, const Memory& lesson, std::string_view quote) {
    if (std::ranges::count(other.sources, lesson.sources.front()) == 0) return false;
    text::MemoryMatcher matcher;
    matcher.Add(other.content);
    return memory::Says(quote, matcher, text::Closeness::kSource) ||
           memory::Says(lesson.content, matcher, text::Closeness::kSource);
  }

  absl::Status ReadPrecedents(const std::string& project) {
    if (std::exchange(precedents_of_, project) == project) return absl::OkStatus();
    std::vector<Memory> rows;
    for (const Tier tier : {Tier::kCurated, Tier::kCandidate}) {
      RETURN_IF_ERROR(storage::MemoryTable(connection_)
                          .Walk({.agent = owner_.id, .project = project, .tier = tier}, [&](Memory& row) {
                            if (row.channel.empty() && !WasUndone(row) && !IsCommit(row.traits))
                              rows.push_back(std::move(row));
                            return true;
                          }));
    }
    precedents_.clear();
    for (Memory& row : rows) {
      ASSIGN_OR_RETURN(const bool ended, WasEnded(row));
      if (!ended && !row.traits.live()) continue;
      claims::Claim claim(row.content);
      precedents_.push_back({std::move(row), std::move(claim), ended});
    }
    // What holds comes first: a copy that was merged into it has ended too.
    std::ranges::stable_sort(precedents_, {}, &Precedent::ended);
    return absl::OkStatus();
  }

  // Upkeep retires a candidate as stale or as a repeat, which says nothing against it.
  absl::StatusOr<bool> WasEnded(const Memory& row) {
    const Validity& validity = row.traits.validity;
    if (!validity.retired) return validity.superseded.has_value();
    if (row.traits.tier == Tier::kCurated) return true;
    ASSIGN_OR_RETURN(
        const std::optional<absl::Time> by_upkeep,
        storage::MarkTable(connection_, owner_.id)
            .Find(storage::Mark::kConsolidated, consolidation::MarkSubject(row.id, row.traits.tier)));
    return by_upkeep != validity.retired;
  }

  memory::Core& core_;
  const memory::Call& call_;
  Connection& connection_;
  const storage::LockedAgent owner_;
  memory::Reviser reviser_;
  const absl::Time now_ = core_.now();
  std::optional<std::string> precedents_of_;
  std::vector<Precedent> precedents_;
};

}  // namespace

absl::StatusOr<Kept> KeepLessons(memory::Core& core, const memory::Call& call, const std::string& agent,
                                 const Part& part, std::span<const Lesson> lessons, int64_t earlier_run) {
  RETURN_IF_ERROR(memory::RequireAgent(agent));
  return core.WriteOnce(call, [&](Connection& connection) -> absl::StatusOr<Kept> {
    ASSIGN_OR_RETURN(const storage::LockedAgent owner, storage::ChangeLog(connection).Lock(agent));
    ASSIGN_OR_RETURN(const std::vector<Passage> passages, PassagesOf(core, connection, agent, part));
    Ledger ledger(connection, agent);
    Kept kept{.run = earlier_run};
    ASSIGN_OR_RETURN(const bool continues, ledger.Stands(earlier_run));
    if (!continues) {
      ASSIGN_OR_RETURN(kept.run, storage::UndoTable(connection).AddRun(kWriter, core.now()));
    }
    Keeper keeper(core, call, connection, owner, kept.run);
    std::vector<int64_t> added;
    for (const Lesson& lesson : lessons) {
      ASSIGN_OR_RETURN(const int64_t outcome, keeper.Keep(lesson, part.conversation, passages));
      kept.outcomes.push_back(outcome);
      if (outcome > 0) added.push_back(outcome);
    }
    if (passages.empty()) return kept;
    RETURN_IF_ERROR(
        ledger.Add(owner, part.conversation, {passages.front().id, passages.back().id, kept.run}, added));
    return kept;
  });
}

}  // namespace remora::distill
