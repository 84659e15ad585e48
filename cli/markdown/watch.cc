#include "cli/markdown/watch.h"

#include <absl/time/clock.h>

#include <algorithm>

#include "common/os/process.h"

namespace remora::cli::files {
namespace {

constexpr absl::Duration kTick = absl::Milliseconds(400);
constexpr absl::Duration kRetryAfter = absl::Seconds(5);
// Memories expire without a write.
constexpr absl::Duration kRefreshAfter = absl::Minutes(5);
// How many times as long as it worked the watcher rests, so that neither a large folder nor a busy store
// keeps it busy.
constexpr int kRestAfterLooking = 100;
constexpr int kRestAfterSyncing = 10;

}  // namespace

void Watch(const Folder& folder, StoreLink& store, const File& stop,
           absl::FunctionRef<void(const absl::Status&, const Report&)> tell) {
  std::string seen_files = folder.Signature();
  std::string synced_files;
  absl::StatusOr<std::string> synced_position;
  absl::Time rested = absl::InfinitePast();
  absl::Time due = absl::InfinitePast();
  absl::Duration pause;
  while (!WaitReadable(stop, absl::Now() + pause)) {
    const absl::Time start = absl::Now();
    const std::string files = folder.Signature();
    pause = std::clamp(kRestAfterLooking * (absl::Now() - start), kTick, kRetryAfter);
    // An editor or git may be half-way through.
    if (std::exchange(seen_files, files) != files) continue;
    if (files == synced_files && start < rested) continue;
    // Both are taken before the sync, so that a change during it starts another.
    absl::StatusOr<std::string> position = store.Position();
    if (files == synced_files && position == synced_position && start < due) continue;

    Report report;
    const absl::Time began = absl::Now();
    const absl::Status status =
        position.ok() ? Sync(folder, store, /*dry_run=*/false, report) : position.status();
    const absl::Time end = absl::Now();
    tell(status, report);
    synced_files = files;
    synced_position = std::move(position);
    rested = end + (status.ok() ? kRestAfterSyncing * (end - began) : kRetryAfter);
    // What a file has to be mended for is not worth trying again before it is.
    due = status.ok() || absl::IsInvalidArgument(status) ? end + kRefreshAfter : rested;
  }
}

}  // namespace remora::cli::files
