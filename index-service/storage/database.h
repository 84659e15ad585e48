#pragma once

#include <absl/functional/function_ref.h>

#include <filesystem>
#include <optional>

#include "index-service/storage/connection.h"

namespace remora::storage {

struct WriteHealth {
  absl::Status last_error;  // OK if the last commit worked.
  std::optional<absl::Time> last_success;
};

// Whether a write failed because of the store, and not because of what it was asked to do.
inline bool IsStorageFault(const absl::Status& status) {
  return absl::IsResourceExhausted(status) || absl::IsDataLoss(status) || absl::IsInternal(status);
}

// Transactions on a store. Thread-safe.
// Errors: ResourceExhausted, the disk is full; DataLoss, the store is damaged; FailedPrecondition, it cannot
// be written; Unavailable, the connection or a deadlock ended the transaction, which may be tried again and,
// if the commit was under way, may have taken effect; Internal, anything else.
class Database {
 public:
  using Work = absl::FunctionRef<absl::Status(Connection&)>;

  virtual ~Database() = default;

  // Runs `work` on one snapshot, which holds every write acknowledged before the call. Never waits for a
  // writer.
  virtual absl::Status Read(Work work) = 0;

  // Runs `work`, all or nothing. OK means committed and synced. Concurrent writes share a commit, so `work`
  // may run on another caller's thread, and must not wait for anything but the connection.
  virtual absl::Status Write(Work work) = 0;

  // Removes what deleted text has left behind in the engine's own indexes and logs. It works in short
  // steps, and asks `keep_going` between them.
  virtual absl::Status Scrub(absl::FunctionRef<bool()> keep_going) = 0;

  // Whether other hosts may be serving this store too. This host is not notified of their writes.
  virtual bool IsShared() const = 0;
  // FailedPrecondition if another host is serving it now.
  virtual absl::Status RequireAlone() = 0;

  // Writes what was last committed to `target`, atomically, as one compact SQLite file. Holds up no writer.
  virtual absl::Status CopyTo(const std::filesystem::path& target) = 0;

  // Where the store is, for people to read. It holds no password.
  virtual std::string Location() const = 0;
  virtual WriteHealth write_health() const = 0;
  virtual int64_t SizeInBytes() = 0;

  // A name beside the store's, on this machine, for files that are derived from it.
  virtual std::filesystem::path LocalPath(std::string_view suffix) const = 0;

  // False once the store has been deleted or replaced from outside. Writes then fail, as they would be lost.
  virtual bool StillInPlace() const = 0;

  // Read and Write, for work that has a result.
  template <typename Fn>
  auto Get(Fn work) {
    return WithResult(&Database::Read, work);
  }
  template <typename Fn>
  auto Update(Fn work) {
    return WithResult(&Database::Write, work);
  }

 private:
  template <typename Fn>
  auto WithResult(absl::Status (Database::*transact)(Work), Fn& work) {
    std::invoke_result_t<Fn, Connection&> result;
    const absl::Status status = (this->*transact)([&](Connection& connection) {
      result = work(connection);
      return result.status();
    });
    if (!status.ok()) result = status;
    return result;
  }
};

}  // namespace remora::storage
