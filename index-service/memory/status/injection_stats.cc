#include "index-service/memory/status/injection_stats.h"

#include <algorithm>
#include <span>

#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/previews.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::memory {
namespace {

using Lesson = InjectionStats::Lesson;

bool IsLesson(const Traits& traits, absl::Time now) {
  constexpr auto kKinds = std::to_array<std::string_view>({"rule", "preference", "decision", "warning"});
  return traits.validity.At(now) == Currency::kCurrent && !traits.resolved &&
         (!traits.when.empty() || std::ranges::count(kKinds, traits.kind) > 0);
}

absl::Status AddCosts(storage::Connection& snapshot, const std::string& agent, std::string_view project,
                      size_t limit, InjectionStats& stats) {
  ASSIGN_OR_RETURN(const auto costs, storage::ConversationCosts(snapshot, agent, project));
  stats.conversations = std::ssize(costs);
  if (!costs.empty())
    stats.median_tokens =
        (costs[(costs.size() - 1) / 2].tokens.total() + costs[costs.size() / 2].tokens.total()) / 2;
  for (const storage::ConversationCost& cost : costs) {
    stats.since = std::min(stats.since.value_or(cost.first), cost.first);
    stats.tokens.briefing += cost.tokens.briefing;
    stats.tokens.prompt += cost.tokens.prompt;
    stats.tokens.edit += cost.tokens.edit;
    stats.tokens.failure += cost.tokens.failure;
    if (stats.costliest.size() == limit) continue;
    ASSIGN_OR_RETURN(const auto digest, storage::FindDigest(snapshot, agent, cost.conversation));
    stats.costliest.push_back({cost, digest ? digest->title : ""});
  }
  return absl::OkStatus();
}

void AddUse(const storage::MemoryUse& more, storage::MemoryUse& use) {
  use.given += more.given;
  use.called_for += more.called_for;
  use.corrected += more.corrected;
}

// Oldest first.
absl::StatusOr<std::vector<Lesson>> ReadLessons(storage::Connection& snapshot, const std::string& agent,
                                                const std::optional<std::string>& project, absl::Time now) {
  ASSIGN_OR_RETURN(auto uses, storage::MemoryUses(snapshot, agent));
  // A sentence that is said again is merged into one of its rows, which need not be the one that was given.
  absl::flat_hash_map<std::pair<std::string, std::string>, storage::MemoryUse> merged;
  std::vector<Lesson> lessons;
  for (const Tier tier : {Tier::kCandidate, Tier::kCurated}) {
    RETURN_IF_ERROR(storage::MemoryTable(snapshot).Walk(
        {.agent = agent, .project = project, .tier = tier}, [&](storage::Memory& memory) {
          if (IsLesson(memory.traits, now)) {
            const storage::MemoryUse use = uses[memory.id];
            lessons.push_back({std::move(memory), use});
          } else if (tier == Tier::kCandidate && uses.contains(memory.id)) {
            AddUse(uses[memory.id], merged[{memory.project, memory.content}]);
          }
          return true;
        }));
  }
  for (auto& [memory, use] : lessons) {
    if (const auto copies = merged.find({memory.project, memory.content}); copies != merged.end())
      AddUse(copies->second, use);
    memory.content = Glimpse(memory.content);
  }
  std::ranges::sort(lessons, {},
                    [](const Lesson& lesson) { return std::pair(lesson.memory.created, lesson.memory.id); });
  return lessons;
}

// Those with a `score` above 0, highest first.
InjectionStats::Lessons TopLessons(std::span<const Lesson> lessons, size_t limit,
                                   int64_t (*score)(const storage::MemoryUse&)) {
  std::vector<const Lesson*> scored;
  for (const Lesson& lesson : lessons) {
    if (score(lesson.use) > 0) scored.push_back(&lesson);
  }
  std::ranges::stable_sort(scored, std::greater(), [&](const Lesson* lesson) { return score(lesson->use); });
  InjectionStats::Lessons top{.count = std::ssize(scored)};
  for (const Lesson* lesson : std::span(scored).first(std::min(limit, scored.size())))
    top.first.push_back(*lesson);
  return top;
}

}  // namespace

absl::StatusOr<InjectionStats> GetInjectionStats(Core& core, const std::string& agent,
                                                 const std::optional<std::string>& project, size_t limit) {
  RETURN_IF_ERROR(RequireAgent(agent));
  core.injections().Flush();
  return core.Read([&](storage::Connection& snapshot) -> absl::StatusOr<InjectionStats> {
    using Use = storage::MemoryUse;
    InjectionStats stats;
    RETURN_IF_ERROR(AddCosts(snapshot, agent, project.value_or(""), limit, stats));
    ASSIGN_OR_RETURN(const std::vector<Lesson> lessons, ReadLessons(snapshot, agent, project, core.now()));
    stats.given_most = TopLessons(lessons, limit, [](const Use& use) { return use.given; });
    stats.never_given = TopLessons(
        lessons, limit, [](const Use& use) { return static_cast<int64_t>(use.given + use.corrected == 0); });
    stats.corrected_again = TopLessons(lessons, limit, [](const Use& use) { return use.corrected; });
    return stats;
  });
}

}  // namespace remora::memory
