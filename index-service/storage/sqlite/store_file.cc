#include "index-service/storage/sqlite/store_file.h"

#include <absl/time/clock.h>

#include "common/os/shared_file.h"
#include "common/store/sqlite_files.h"
#include "index-service/storage/sqlite/file_state.h"
#include "index-service/storage/sqlite/log_pairing.h"

namespace remora::storage {
namespace {

namespace fs = std::filesystem;

constexpr absl::Duration kClaimPause = absl::Milliseconds(100);
constexpr int kClaimAttempts = 200;

// A tool may have the store open for hours, so a writer counts only while the file is short or changing.
absl::Status AwaitEndOfCopy(const fs::path& path) {
  for (int attempt = 0; attempt < kClaimAttempts; ++attempt) {
    if (!IsBeingWritten(path)) return absl::OkStatus();
    const std::string before = FileVersion(path);
    absl::SleepFor(kClaimPause);
    if (FileVersion(path) == before && !IsCutShort(path)) return absl::OkStatus();
  }
  return FailedPrecondition("another program is writing {}; try again when it has finished", path.string());
}

}  // namespace

StoreFile::StoreFile(fs::path path, HeldFile file, std::string state)
    : path_(std::move(path)),
      log_(PartPath(path_, DatabaseChunk::Part::kLog)),
      file_(std::move(file)),
      first_state_(std::move(state)) {}

absl::StatusOr<std::unique_ptr<StoreFile>> StoreFile::Claim(const fs::path& path) {
  fs::path real = RealPath(path);
  RETURN_IF_ERROR(AwaitEndOfCopy(real));
  ASSIGN_OR_RETURN(HeldFile file, HeldFile::Open(real));
  for (int attempt = 0; !file.TryClaim(); absl::SleepFor(kClaimPause)) {
    if (++attempt == kClaimAttempts)
      return FailedPrecondition("another service has {} open under another name; stop it", real.string());
  }
  ASSIGN_OR_RETURN(std::string state, StateOfFile(file));
  RETURN_IF_ERROR(PairWithLog(real, state));
  return std::unique_ptr<StoreFile>(new StoreFile(std::move(real), std::move(file), std::move(state)));
}

absl::Status StoreFile::Watch(const std::string& state) {
  const absl::MutexLock lock(&mutex_);
  log_identity_ = IdentifyFile(log_);
  states_ = {first_state_, state};
  states_.erase(std::string(kLoglessState));
  ASSIGN_OR_RETURN(seen_, file_.Inspect());
  return absl::OkStatus();
}

void StoreFile::Expect(const std::string& state) {
  const absl::MutexLock lock(&mutex_);
  states_.insert(state);
}

absl::Status StoreFile::RequireInPlace() {
  const bool is_there = file_.IsAt(path_);
  const std::optional<FileIdentity> log = IdentifyFile(log_);
  const absl::MutexLock lock(&mutex_);
  if (!is_there || log != log_identity_)
    return Unavailable("{} or its log was moved or deleted while the service had it open", path_.string());
  return checkpointing_ ? absl::OkStatus() : RequireOwnContents();
}

// A change from outside may be harmless, such as a checkpoint by the sqlite3 shell. To take one for an
// overwrite costs only a restart.
absl::Status StoreFile::RequireOwnContents() {
  const absl::StatusOr<HeldFile::Facts> now = file_.Inspect();
  if (!now.ok()) return absl::UnavailableError(now.status().message());
  if (now->deleted) return Unavailable("{} was deleted while the service had it open", path_.string());
  if (!overwritten_ && (now->size != seen_.size || now->written_ns != seen_.written_ns)) {
    overwritten_ =
        between_states_ || now->size < seen_.size || !states_.contains(StateOfFile(file_).value_or(""));
    seen_ = *now;
  }
  return overwritten_ ? Unavailable("{} was overwritten while the service had it open", path_.string())
                      : absl::OkStatus();
}

absl::StatusOr<bool> StoreFile::Checkpoint(absl::FunctionRef<absl::StatusOr<bool>()> copy_log) {
  {
    const absl::MutexLock lock(&mutex_);
    RETURN_IF_ERROR(RequireOwnContents());
    checkpointing_ = true;
  }
  absl::StatusOr<bool> whole = copy_log();
  const absl::MutexLock lock(&mutex_);
  checkpointing_ = false;
  between_states_ = !whole.value_or(false);
  seen_ = file_.Inspect().value_or(seen_);
  if (!between_states_) {
    const std::string state = StateOfFile(file_).value_or("");
    overwritten_ = !states_.contains(state);
    states_ = {state};
  }
  return whole;
}

}  // namespace remora::storage
