#include "index-service/memory/briefing/demand.h"

#include <algorithm>
#include <cmath>

#include "common/store/sourced.h"
#include "index-service/memory/briefing/searched_text.h"
#include "index-service/memory/briefing/sourced_lessons.h"
#include "index-service/memory/core/sources.h"
#include "index-service/resident/index_follower.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/text/small_talk.h"

namespace remora::briefing {
namespace {

using storage::Connection;
using storage::Memory;

// A hook is waiting, which bounds all three.
constexpr size_t kMostRanked = 500;
constexpr size_t kMostPrompts = 256;
constexpr size_t kMostTurnsRead = 2000;

// A prompt calls for those of its best lessons that match it clearly.
constexpr size_t kCalledByPrompt = 2;
constexpr float kClearMatch = 0.5F;
constexpr double kUnseenCalls = 0.5;

constexpr absl::Duration kNewFor = absl::Hours(24 * 7);

// A file's section comes after the user's own lessons, unless it holds whatever the task is.
double WeightOfSource(const Memory& lesson) {
  if (!IsSection(lesson.msg_id)) return 1;
  return lesson.traits.when == kAnyTask ? 4 : 0.4;
}

absl::StatusOr<std::vector<Memory>> LatestPrompts(Connection& snapshot, const Audience& audience) {
  constexpr auto kNewestFirst = storage::RecordFilter::Order::kNewestFirst;
  std::vector<std::string> conversations;
  RETURN_IF_ERROR(storage::EpisodeTable(snapshot).Walk(
      {.agent = audience.agent, .project = audience.project, .order = kNewestFirst},
      [&](storage::Episode& episode) {
        if (episode.is_digest()) conversations.push_back(std::move(episode.conversation));
        return conversations.size() < kMostPrompts;
      }));
  std::vector<Memory> prompts;
  size_t read = 0;
  const auto wants_more = [&] { return prompts.size() < kMostPrompts && read < kMostTurnsRead; };
  for (const std::string& conversation : conversations) {
    if (!wants_more()) break;
    storage::RecordFilter turns = memory::TurnsOf(audience.agent, conversation);
    turns.order = kNewestFirst;
    RETURN_IF_ERROR(storage::MemoryTable(snapshot).Walk(turns, [&](Memory& turn) {
      ++read;
      const bool is_persons = turn.voice == storage::Voice::kTyped || turn.voice == storage::Voice::kPasted;
      if (is_persons && !text::IsApproval(turn.content)) prompts.push_back(std::move(turn));
      return wants_more();
    }));
  }
  return prompts;
}

absl::StatusOr<absl::flat_hash_map<int64_t, double>> CountCalls(memory::Core& core, Connection& snapshot,
                                                                const Audience& audience,
                                                                std::span<const Memory> lessons) {
  absl::flat_hash_map<int64_t, double> calls;
  ASSIGN_OR_RETURN(const std::vector<Memory> prompts, LatestPrompts(snapshot, audience));
  if (prompts.empty()) return calls;
  std::vector<int64_t> ids;
  for (const Memory& lesson : lessons) ids.push_back(lesson.id);
  for (const Memory& prompt : prompts) ids.push_back(prompt.id);
  ASSIGN_OR_RETURN(auto vectors, storage::VectorTable(snapshot).FindEach(audience.agent, ids,
                                                                         core.vectorizer().current_model()));
  absl::flat_hash_map<std::pair<int64_t, std::string>, int> in_conversation;
  search::AgentIndex index;
  for (const Memory& lesson : lessons) memory::AddToIndex(lesson, vectors[lesson.id], index);
  for (const Memory& prompt : prompts) {
    search::Query query{.text = SearchedText(prompt.content),
                        .limit = kCalledByPrompt,
                        .model_similarity = static_cast<float>(core.model_similarity()),
                        .now = core.now()};
    if (const std::vector<storage::Vector>& own = vectors[prompt.id]; !own.empty())
      query.vector = own.front();
    for (const search::LessonHit& hit : index.Lessons(query)) {
      // A conversation that dwells on a subject says less about the next than several that touch it.
      if (hit.score >= kClearMatch)
        calls[hit.id] += 1 / std::sqrt(++in_conversation[{hit.id, prompt.conversation}]);
    }
  }
  return calls;
}

}  // namespace

absl::Status OrderByDemand(memory::Core& core, Connection& snapshot, const Audience& audience,
                           std::vector<Memory>& lessons) {
  if (lessons.size() < 2) {
    RationSections(audience, lessons);
    return absl::OkStatus();
  }
  const std::span<Memory> ranked = std::span(lessons).first(std::min(lessons.size(), kMostRanked));
  ASSIGN_OR_RETURN(auto calls, CountCalls(core, snapshot, audience, ranked));
  const auto newest = std::ranges::find_if(
      ranked, [](const Memory& lesson) { return lesson.traits.kind == "rule" && !IsSection(lesson.msg_id); });
  if (newest != ranked.end() && newest->time() > core.now() - kNewFor) calls[newest->id] = 2 * kMostPrompts;
  std::ranges::stable_sort(ranked, std::greater(), [&](const Memory& lesson) {
    // A decision or a fact is missed less than what keeps the agent from a mistake.
    const bool guards = lesson.traits.kind == "rule" || lesson.traits.kind == "warning";
    return (calls[lesson.id] + kUnseenCalls) * (guards ? 2 : 1) * WeightOfSource(lesson);
  });
  RationSections(audience, lessons);
  return absl::OkStatus();
}

}  // namespace remora::briefing
