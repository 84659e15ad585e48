#include "index-service/storage/sqlite/database.h"

#include <absl/synchronization/mutex.h>
#include <absl/time/clock.h>

#include "common/os/file.h"
#include "index-service/storage/sqlite/copies.h"
#include "index-service/storage/sqlite/migrate.h"
#include "index-service/storage/sqlite/schema.h"
#include "index-service/storage/sqlite/text_index.h"

namespace remora::storage {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxIdleReaders = 8;

class SqliteDatabase final : public Database {
 public:
  SqliteDatabase(fs::path path, std::unique_ptr<SqliteConnection> writer)
      : path_(std::move(path)), identity_(IdentifyFile(path_)), writer_(std::move(writer)) {}

  absl::Status Read(Work work) override {
    ASSIGN_OR_RETURN(std::unique_ptr<SqliteConnection> reader, TakeReader());
    RETURN_IF_ERROR(reader->Run("BEGIN"));
    absl::Status status = work(*reader);
    if (reader->Run("ROLLBACK").ok()) {
      const absl::MutexLock lock(&readers_mutex_);
      if (idle_readers_.size() < kMaxIdleReaders) idle_readers_.push_back(std::move(reader));
    }
    return status;
  }

  // Whoever finds the writer free commits every job that has queued up, with one sync.
  absl::Status Write(Work work) override {
    Job job{.work = work};
    const absl::MutexLock lock(&mutex_);
    queue_.push_back(&job);
    while (writing_ && !job.done) writer_free_.Wait(&mutex_);
    if (job.done) return job.status;

    const std::vector<Job*> batch = std::exchange(queue_, {});
    const absl::Status commit = WithWriter([&] { return Commit(batch); });
    for (Job* member : batch) {
      member->status.Update(commit);
      member->done = true;
      if (member->status.ok()) {
        health_ = {.last_success = absl::Now()};
      } else if (!commit.ok() || IsStorageFault(member->status)) {
        health_.last_error = member->status;
      }
    }
    return job.status;
  }

  absl::Status Scrub(absl::FunctionRef<bool()> keep_going) override {
    RETURN_IF_ERROR(CompactTextIndex(*this, keep_going));
    const absl::MutexLock lock(&mutex_);
    while (writing_) writer_free_.Wait(&mutex_);
    return WithWriter([&] { return TruncateLog(); });
  }

  bool IsShared() const override { return false; }
  absl::Status RequireAlone() override { return absl::OkStatus(); }
  absl::Status CopyTo(const fs::path& target) override { return CopyStore(path_, target); }
  std::string Location() const override { return path_; }

  WriteHealth write_health() const override {
    const absl::MutexLock lock(&mutex_);
    return health_;
  }

  int64_t SizeInBytes() override {
    int64_t total = 0;
    for (const char* suffix : {"", "-wal"}) {
      std::error_code error;
      const uintmax_t size = fs::file_size(path_.string() + suffix, error);
      if (!error) total += static_cast<int64_t>(size);
    }
    return total;
  }

  fs::path LocalPath(std::string_view suffix) const override { return path_.string().append(suffix); }

  bool StillInPlace() const override { return IdentifyFile(path_) == identity_; }

 private:
  struct Job {
    Work work;
    absl::Status status;
    bool done = false;
  };

  absl::StatusOr<std::unique_ptr<SqliteConnection>> TakeReader() {
    const absl::MutexLock lock(&readers_mutex_);
    if (idle_readers_.empty()) return SqliteConnection::Open(path_, SqliteConnection::Mode::kReadOnly);
    std::unique_ptr<SqliteConnection> reader = std::move(idle_readers_.back());
    idle_readers_.pop_back();
    return reader;
  }

  // Runs `use` as the only user of `writer_`, with the mutex released.
  absl::Status WithWriter(absl::FunctionRef<absl::Status()> use) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    writing_ = true;
    mutex_.Unlock();
    absl::Status status = use();
    mutex_.Lock();
    writing_ = false;
    writer_free_.SignalAll();
    return status;
  }

  // Sets each job's own status. A failure of the whole is returned, and then no job took effect.
  absl::Status Commit(const std::vector<Job*>& batch) {
    if (!StillInPlace())
      return Unavailable("{} was moved or deleted while the service had it open", path_.string());
    RETURN_IF_ERROR(writer_->Run("BEGIN IMMEDIATE"));
    absl::Status status;
    if (batch.size() == 1) {
      // A savepoint would journal every page that a large import touches.
      batch.front()->status = batch.front()->work(*writer_);
      if (batch.front()->status.ok()) status = writer_->Run("COMMIT");
    } else {
      for (auto job = batch.begin(); job != batch.end() && status.ok(); ++job) status = RunInSavepoint(**job);
      if (status.ok()) status = writer_->Run("COMMIT");
    }
    if (writer_->InTransaction()) status.Update(writer_->Run("ROLLBACK"));
    return status;
  }

  absl::Status RunInSavepoint(Job& job) {
    RETURN_IF_ERROR(writer_->Run("SAVEPOINT job"));
    job.status = job.work(*writer_);
    if (!job.status.ok()) {
      if (!writer_->InTransaction()) return job.status;
      RETURN_IF_ERROR(writer_->Run("ROLLBACK TO job"));
    }
    return writer_->Run("RELEASE job");
  }

  // Gives up quickly if a long reader, such as an export, still needs the log: writers are waiting.
  absl::Status TruncateLog() {
    ASSIGN_OR_RETURN(const int64_t timeout_ms, writer_->Number("PRAGMA busy_timeout"));
    RETURN_IF_ERROR(writer_->RunScript("PRAGMA busy_timeout = 50"));
    const absl::StatusOr<int64_t> busy = writer_->Number("PRAGMA wal_checkpoint(TRUNCATE)");
    RETURN_IF_ERROR(writer_->RunScript(fmt::format("PRAGMA busy_timeout = {}", timeout_ms)));
    return busy.value_or(0) == 0 ? busy.status() : Unavailable("a reader still holds the write-ahead log");
  }

  const fs::path path_;
  const std::optional<FileIdentity> identity_;
  // Declared before the readers, so that it closes last and checkpoints the log.
  const std::unique_ptr<SqliteConnection> writer_;

  mutable absl::Mutex mutex_;
  absl::CondVar writer_free_;
  bool writing_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<Job*> queue_ ABSL_GUARDED_BY(mutex_);
  WriteHealth health_ ABSL_GUARDED_BY(mutex_);

  absl::Mutex readers_mutex_;
  std::vector<std::unique_ptr<SqliteConnection>> idle_readers_ ABSL_GUARDED_BY(readers_mutex_);
};

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenSqliteDatabase(const fs::path& path) {
  ASSIGN_OR_RETURN(auto writer, OpenAndMigrate(path, SqliteMigrations()));
  RETURN_IF_ERROR(writer->KeepLogFiles());
  return std::make_unique<SqliteDatabase>(path, std::move(writer));
}

}  // namespace remora::storage
