#include "index-service/memory/health/migrate_channel.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>

#include "index-service/memory/core/source_and_metadata.h"
#include "index-service/memory/health/inspection.h"

namespace remora::health {
namespace {

using storage::Connection;
using storage::Memory;
using Ruling = Verdict<Memory>;

constexpr std::string_view kBridgeChannel = "discord";
constexpr size_t kMostSamples = 5;
constexpr size_t kMostIds = 10;

std::string SessionOf(const Memory& memory) {
  return memory::ReadStringMembers(memory.metadata, {"session_id"}).values.front();
}

// The "111" of "111:9:0"; otherwise "", which is the global channel.
std::string ChannelIn(const std::string& session) {
  const size_t colon = session.find(':');
  return colon != std::string::npos && absl::ascii_isdigit(session.front()) ? session.substr(0, colon) : "";
}

absl::Status TakeStock(Inspection& inspection, MigrationReport& report) {
  std::map<std::string, int64_t> channels;
  RETURN_IF_ERROR(inspection.Walk<Memory>([&](Connection& /*connection*/, const Memory& memory) {
    if (memory.channel != kBridgeChannel || !memory.traits.live()) return absl::OkStatus();
    const std::string session = SessionOf(memory);
    if (const std::string channel = ChannelIn(session); !channel.empty()) {
      ++report.recoverable;
      ++channels[channel];
      if (report.samples.size() < kMostSamples) report.samples.push_back({memory.id, channel, session});
      return absl::OkStatus();
    }
    ++report.unrecoverable;
    if (memory::CompactJson("metadata", memory.metadata).ok()) return absl::OkStatus();
    ++report.invalid_metadata;
    if (report.invalid_metadata_ids.size() < kMostIds) report.invalid_metadata_ids.push_back(memory.id);
    return absl::OkStatus();
  }));
  for (const auto& [channel, count] : channels) report.channels.push_back({channel, count});
  std::ranges::sort(report.channels, {},
                    [](const storage::ValueCount& entry) { return std::pair(-entry.count, entry.value); });
  return absl::OkStatus();
}

// Moves the memories whose channel can be recovered, or the others, and returns how many.
absl::StatusOr<int64_t> Move(Inspection& inspection, bool recoverable, MigrationReport& report) {
  const auto judge = [&](Connection& connection, const Memory& memory) -> absl::StatusOr<Ruling> {
    if (memory.channel != kBridgeChannel) return Ruling::Sound();
    Memory moved = memory;
    moved.channel = ChannelIn(SessionOf(memory));
    if (moved.channel.empty() == recoverable) return Ruling::Sound();
    ASSIGN_OR_RETURN(const auto twins,
                     storage::MemoryTable(connection).WithText(memory.agent, memory.content));
    const bool taken = std::ranges::any_of(twins, [&](const Memory& twin) {
      return twin.traits.live() && twin.project == moved.project && twin.channel == moved.channel;
    });
    return taken ? Ruling::Unrepairable() : Ruling::Rewrite(std::move(moved));
  };
  ASSIGN_OR_RETURN(const Tally tally, inspection.Sweep<Memory>(judge));
  report.left_locked += tally.locked;
  report.left_duplicate += tally.found - tally.repairable - tally.locked;
  return tally.repaired;
}

}  // namespace

absl::StatusOr<MigrationReport> MigrateChannels(memory::Core& core, const memory::Call& call,
                                                const MigrationQuery& query) {
  Inspection inspection(core, call,
                        {.agent = query.agent, .fix = !query.dry_run, .reason = "migrate_channel_axis"});
  MigrationReport report;
  RETURN_IF_ERROR(TakeStock(inspection, report));
  if (report.recoverable > 0) {
    ASSIGN_OR_RETURN(report.migrated, Move(inspection, /*recoverable=*/true, report));
  }
  if (report.unrecoverable > 0 && query.globalize_unrecoverable) {
    ASSIGN_OR_RETURN(report.globalized, Move(inspection, /*recoverable=*/false, report));
  }
  report.undo_run = inspection.run();
  return report;
}

}  // namespace remora::health
