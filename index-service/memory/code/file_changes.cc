#include "index-service/memory/code/file_changes.h"

#include <fmt/ranges.h>

#include "common/hash.h"
#include "index-service/memory/core/doubts.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/tables/tied_memories.h"

namespace remora::code {
namespace {

// Passes over a name that cannot be stored, or for which there is no room.
void AddNewFiles(std::span<const std::string> new_files, Traits& traits) {
  std::ptrdiff_t added = 0;
  for (const std::string& file : new_files) {
    Traits longer{.files = traits.files};
    longer.files.insert(longer.files.begin() + added, file);
    if (!memory::CleanLabels(longer).ok() || longer.files.size() <= traits.files.size()) continue;
    traits.files = std::move(longer.files);
    ++added;
  }
}

}  // namespace

absl::StatusOr<std::vector<storage::Memory>> TiedMemories(memory::Core& core, const std::string& agent,
                                                          const std::string& project) {
  RETURN_IF_ERROR(memory::RequireAgent(agent));
  std::vector<storage::Memory> tied;
  if (project.empty()) return tied;
  RETURN_IF_ERROR(core.Read([&](storage::Connection& snapshot) -> absl::Status {
    tied.clear();
    ASSIGN_OR_RETURN(const std::vector<int64_t> ids, storage::TiedMemoryIds(snapshot, agent, project));
    for (const int64_t id : ids) {
      ASSIGN_OR_RETURN(std::optional<storage::Memory> found, storage::MemoryTable(snapshot).Find(agent, id));
      if (found && found->traits.validity.At(core.now()) == Currency::kCurrent)
        tied.push_back(*std::move(found));
    }
    return absl::OkStatus();
  }));
  return tied;
}

int64_t VersionOf(const storage::Memory& memory) {
  return static_cast<int64_t>(StableHash(fmt::format(
      "{}\n{}", absl::ToUnixMicros(memory::StandsSince(memory)), fmt::join(memory.traits.files, "\n"))));
}

absl::StatusOr<int64_t> ApplyFindings(memory::Core& core, const memory::Call& call, const std::string& agent,
                                      const std::string& project, std::span<const Finding> findings) {
  RETURN_IF_ERROR(memory::RequireAgent(agent));
  return core.WriteOnce(call, [&](storage::Connection& connection) -> absl::StatusOr<int64_t> {
    int64_t applied = 0;
    ASSIGN_OR_RETURN(const auto locked, storage::ChangeLog(connection).LockIfPresent(agent));
    if (!locked || project.empty()) return applied;
    storage::MemoryTable memories(connection);
    for (const Finding& finding : findings) {
      ASSIGN_OR_RETURN(std::optional<storage::Memory> found, memories.Find(agent, finding.id));
      if (!found || found->project != project || found->traits.files.empty() ||
          VersionOf(*found) != finding.version)
        continue;
      AddNewFiles(finding.new_files, found->traits);
      found->traits.drift = finding.drift;
      RETURN_IF_ERROR(memories.Overwrite(*locked, *found));
      ++applied;
    }
    return applied;
  });
}

}  // namespace remora::code
