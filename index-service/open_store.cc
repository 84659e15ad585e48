#include "index-service/open_store.h"

#include <absl/time/clock.h>

#include "common/store/service_socket.h"
#include "index-service/storage/postgres/database.h"

namespace remora {

// A service that holds the lock but does not answer is starting or stopping, so wait for it.
absl::StatusOr<File> LockStore(const StorePaths& paths) {
  constexpr absl::Duration kPatience = absl::Seconds(20);
  RETURN_IF_ERROR(CreatePrivateFolders(paths.database.parent_path()));
  ASSIGN_OR_RETURN(File lock, File::Open(paths.lock, File::Mode::kAppend));
  for (const absl::Time deadline = absl::Now() + kPatience; !lock.TryLock();
       absl::SleepFor(absl::Milliseconds(10))) {
    if (ConnectToService(paths)) return AlreadyExists("{} already has a service", paths.database.string());
    if (absl::Now() > deadline) {
      return FailedPrecondition("another process holds {} but does not answer on {}", paths.lock.string(),
                                paths.socket.string());
    }
  }
  return lock;
}

absl::StatusOr<std::unique_ptr<storage::Database>> OpenPostgresStore(const Settings& settings,
                                                                     const StorePaths& paths) {
  return storage::OpenPostgresDatabase({.url = settings.database_url,
                                        .connections = static_cast<size_t>(settings.database_connections),
                                        .local_path = paths.database});
}

}  // namespace remora
