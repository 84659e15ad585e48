#include "index-service/memory/records/history.h"

#include <algorithm>
#include <set>

#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/owned_record.h"
#include "index-service/memory/core/previews.h"
#include "index-service/storage/tables/profile_table.h"
#include "index-service/storage/tables/version_table.h"

namespace remora::memory {
namespace {

using storage::Connection;
using storage::Memory;

constexpr size_t kMostEntries = 200;
constexpr int64_t kBudget = 200'000;
constexpr int64_t kPreviewChars = 200;

// Newest first. Only a bad import can make a cycle, but that must end too.
absl::StatusOr<std::vector<Memory>> ChainOf(Connection& snapshot, Memory memory) {
  for (std::set<int64_t> seen; seen.insert(memory.id).second;) {
    ASSIGN_OR_RETURN(std::optional<Memory> next,
                     storage::MemoryTable(snapshot).Find(memory.agent, memory.traits.validity.successor));
    if (next) memory = *std::move(next);
  }
  std::set<int64_t> seen = {memory.id};
  std::vector<Memory> chain = {std::move(memory)};
  for (size_t i = 0; i < chain.size(); ++i) {
    ASSIGN_OR_RETURN(std::vector<Memory> earlier,
                     storage::PredecessorsOf(snapshot, chain[i].agent, chain[i].id));
    std::ranges::reverse(earlier);
    for (Memory& old : earlier) {
      if (seen.insert(old.id).second) chain.push_back(std::move(old));
    }
  }
  return chain;
}

absl::StatusOr<History> HistoryOfProfile(Connection& snapshot, const std::string& agent) {
  ASSIGN_OR_RETURN(const std::optional<storage::Profile> profile,
                   storage::ProfileTable(snapshot).Find(agent));
  if (!profile) return NotFound("this agent has no profile");
  ASSIGN_OR_RETURN(std::vector<storage::Version> texts,
                   storage::VersionTable(snapshot).Of(agent, storage::kProfileId));
  texts.push_back({profile->content, {.at = ParseTimestamp(profile->updated_at)}});
  History history{.omitted = std::max<int64_t>(std::ssize(texts) - static_cast<int64_t>(kMostEntries), 0)};
  for (storage::Version& version : std::span(texts).subspan(static_cast<size_t>(history.omitted))) {
    History::Entry& entry =
        history.entries.emplace_back(History::Entry{.status = "edited", .earlier_text = true});
    entry.memory.content = std::move(version.content);
    entry.memory.provenance = std::move(version.provenance);
  }
  history.entries.back().status = NameOf(Currency::kCurrent);
  return history;
}

}  // namespace

absl::StatusOr<History> GetHistory(Core& core, const std::string& agent, std::string_view ref) {
  RETURN_IF_ERROR(RequireAgent(agent));
  if (ref == kProfileRef)
    return core.Read([&](Connection& snapshot) { return HistoryOfProfile(snapshot, agent); });
  ASSIGN_OR_RETURN(const int64_t id, MemoryIdIn("ref", ref));
  return core.Read([&](Connection& snapshot) -> absl::StatusOr<History> {
    ASSIGN_OR_RETURN(Memory named, FindOwned<Memory>(snapshot, {agent, id}));
    ASSIGN_OR_RETURN(std::vector<Memory> chain, ChainOf(snapshot, std::move(named)));
    History history;
    Budget budget(kBudget);
    const auto add = [&](History::Entry entry) {
      if (history.entries.size() == kMostEntries) {
        ++history.omitted;
        return;
      }
      Memory& memory = entry.memory;
      if (!memory.provenance.at) memory.provenance.at = memory.created;
      entry.cut = !budget.Spend(utf8::Length(memory.content)) && CutToPreview(memory.content, kPreviewChars);
      history.entries.push_back(std::move(entry));
    };
    for (Memory& memory : chain) {
      add({.memory = memory, .status = NameOf(memory.traits.validity.At(core.now()))});
      ASSIGN_OR_RETURN(std::vector<storage::Version> versions,
                       storage::VersionTable(snapshot).Of(agent, memory.id));
      std::ranges::reverse(versions);
      for (storage::Version& version : versions) {
        memory.content = std::move(version.content);
        memory.provenance = std::move(version.provenance);
        add({.memory = memory, .status = "edited", .earlier_text = true});
      }
    }
    std::ranges::reverse(history.entries);
    return history;
  });
}

}  // namespace remora::memory
