#include "tests/unit/index-service/faults/faulty_disk.h"

#include <fstream>
#include <sstream>

namespace remora::testing {

// SQLite allocates it, with room for the real file after it.
struct FaultyFile {
  sqlite3_file base;
  FaultyDisk* disk;
  const char* path;  // SQLite keeps it until the close. Null for a temporary file.

  sqlite3_file* real() { return reinterpret_cast<sqlite3_file*>(this + 1); }
  static FaultyFile& Of(sqlite3_file* file) { return *reinterpret_cast<FaultyFile*>(file); }
  static FaultyDisk& DiskOf(sqlite3_vfs* vfs) { return *static_cast<FaultyDisk*>(vfs->pAppData); }

  // Calls the real file's `Method`, unless it can fail, with `Error`, and its turn has come.
  template <auto Method, int Error, typename... Arguments>
  static auto Pass(sqlite3_file* file, Arguments... arguments) {
    sqlite3_file* const real = Of(file).real();
    if constexpr (Error != SQLITE_OK) {
      if (const int error = Of(file).disk->Permit(Error)) return error;
    }
    return (real->pMethods->*Method)(real, arguments...);
  }

  int Noting(int result, FaultyDisk::Change change) const {
    if (result == SQLITE_OK && path != nullptr) disk->NoteChange(path, std::move(change));
    return result;
  }

  static int Write(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
    return Of(file).Noting(Pass<&sqlite3_io_methods::xWrite, SQLITE_IOERR_WRITE>(file, data, size, offset),
                           {static_cast<size_t>(offset),
                            std::string(static_cast<const char*>(data), static_cast<size_t>(size))});
  }

  static int Truncate(sqlite3_file* file, sqlite3_int64 size) {
    return Of(file).Noting(Pass<&sqlite3_io_methods::xTruncate, SQLITE_IOERR_TRUNCATE>(file, size),
                           {static_cast<size_t>(size)});
  }

  // The real disk is not asked, since only what is noted here counts.
  static int Sync(sqlite3_file* file, int /*flags*/) {
    const FaultyFile& self = Of(file);
    const int error = self.disk->Permit(SQLITE_IOERR_FSYNC);
    if (error == SQLITE_OK && self.path != nullptr) self.disk->NoteSync(self.path);
    return error;
  }

  static int Open(sqlite3_vfs* vfs, const char* path, sqlite3_file* file, int flags, int* granted) {
    using Methods = sqlite3_io_methods;
    static const Methods methods = {
        2,
        Pass<&Methods::xClose, SQLITE_OK>,
        Pass<&Methods::xRead, SQLITE_IOERR_READ>,
        Write,
        Truncate,
        Sync,
        Pass<&Methods::xFileSize, SQLITE_IOERR_FSTAT>,
        Pass<&Methods::xLock, SQLITE_IOERR_LOCK>,
        Pass<&Methods::xUnlock, SQLITE_OK>,
        Pass<&Methods::xCheckReservedLock, SQLITE_IOERR_CHECKRESERVEDLOCK>,
        Pass<&Methods::xFileControl, SQLITE_OK>,
        Pass<&Methods::xSectorSize, SQLITE_OK>,
        Pass<&Methods::xDeviceCharacteristics, SQLITE_OK>,
        Pass<&Methods::xShmMap, SQLITE_IOERR_SHMMAP>,
        Pass<&Methods::xShmLock, SQLITE_OK>,
        Pass<&Methods::xShmBarrier, SQLITE_OK>,
        Pass<&Methods::xShmUnmap, SQLITE_OK>,
    };
    FaultyDisk& disk = DiskOf(vfs);
    FaultyFile& self = Of(file) = {{nullptr}, &disk, path};
    if (const int error = disk.Permit(SQLITE_CANTOPEN)) return error;
    if (const int error = disk.real_->xOpen(disk.real_, path, self.real(), flags, granted)) return error;
    self.base.pMethods = &methods;
    if (path != nullptr) disk.NoteOpen(path);
    return SQLITE_OK;
  }

  static int Delete(sqlite3_vfs* vfs, const char* path, int sync_folder) {
    FaultyDisk& disk = DiskOf(vfs);
    if (const int error = disk.Permit(SQLITE_IOERR_DELETE)) return error;
    disk.NoteDelete(path);
    return disk.real_->xDelete(disk.real_, path, sync_folder);
  }
};

FaultyDisk::FaultyDisk() {
  own_.zName = "faulty";
  own_.szOsFile += sizeof(FaultyFile);
  own_.pAppData = this;
  own_.xOpen = FaultyFile::Open;
  own_.xDelete = FaultyFile::Delete;
  sqlite3_vfs_register(&own_, /*makeDflt=*/1);
}

FaultyDisk::~FaultyDisk() {
  sqlite3_vfs_unregister(&own_);
  sqlite3_vfs_register(real_, /*makeDflt=*/1);
}

void FaultyDisk::FailAfter(int operations, Fault fault) {
  const absl::MutexLock lock(&mutex_);
  countdown_ = operations;
  fault_ = fault;
}

bool FaultyDisk::Heal() {
  const absl::MutexLock lock(&mutex_);
  fault_.reset();
  return countdown_ < 0;
}

int FaultyDisk::Permit(int error) {
  const absl::MutexLock lock(&mutex_);
  if (!fault_ || (fault_ == Fault::kFull && error != SQLITE_IOERR_WRITE)) return SQLITE_OK;
  --countdown_;
  if (countdown_ >= 0 || (fault_ == Fault::kOnce && countdown_ < -1)) return SQLITE_OK;
  return fault_ == Fault::kFull ? SQLITE_FULL : error;
}

void FaultyDisk::NoteOpen(const std::string& path) {
  const absl::MutexLock lock(&mutex_);
  if (files_.contains(path)) return;
  files_[path].synced = (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

void FaultyDisk::NoteChange(const std::string& path, Change change) {
  const absl::MutexLock lock(&mutex_);
  files_[path].unsynced.push_back(std::move(change));
}

void FaultyDisk::NoteSync(const std::string& path) {
  const absl::MutexLock lock(&mutex_);
  History& file = files_[path];
  for (const Change& change : std::exchange(file.unsynced, {})) change.ApplyTo(file.synced);
}

void FaultyDisk::NoteDelete(const std::string& path) {
  const absl::MutexLock lock(&mutex_);
  files_.erase(path);
}

void FaultyDisk::Change::ApplyTo(std::string& contents) const {
  contents.resize(bytes ? std::max(contents.size(), offset + bytes->size()) : offset);
  if (bytes) contents.replace(offset, bytes->size(), *bytes);
}

void FaultyDisk::WriteSurvivors(const std::filesystem::path& folder, double chance,
                                std::mt19937& random) const {
  const absl::MutexLock lock(&mutex_);
  for (const auto& [path, file] : files_) {
    std::string contents = file.synced;
    for (const Change& change : file.unsynced) {
      if (std::bernoulli_distribution(chance)(random)) change.ApplyTo(contents);
    }
    std::ofstream(folder / std::filesystem::path(path).filename(), std::ios::binary) << contents;
  }
}

}  // namespace remora::testing
