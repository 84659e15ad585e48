#include "embed-client/encoder/word_table.h"

#include <absl/synchronization/mutex.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "common/os/file.h"
#include "common/status.h"
#include "embed-client/encoder/safetensors.h"

namespace remora::embed {
namespace {

namespace fs = std::filesystem;

fs::file_time_type WrittenAt(const fs::path& path) {
  std::error_code ignored;
  return fs::last_write_time(path, ignored);
}

}  // namespace

struct WordTable::OnDisk {
  OnDisk(const fs::path& where, Safetensors opened, Safetensors::Tensor found)
      : path(where),
        identity(IdentifyFile(where)),
        written(WrittenAt(where)),
        tensor(std::move(found)),
        file(std::move(opened)) {}

  // A file that was removed or replaced does no harm: the open one is still the one that was loaded.
  bool Overwritten() const { return WrittenAt(path) != written && IdentifyFile(path) == identity; }

  const fs::path path;
  const std::optional<FileIdentity> identity;
  const fs::file_time_type written;
  const Safetensors::Tensor tensor;
  absl::Mutex mu;
  Safetensors file ABSL_GUARDED_BY(mu);
};

absl::StatusOr<WordTable> WordTable::Open(const fs::path& path, const std::string& name, size_t rows,
                                          size_t width, size_t max_resident_bytes) {
  ASSIGN_OR_RETURN(Safetensors file, Safetensors::Open(path));
  WordTable table;
  table.width_ = width;
  if (rows * width * sizeof(float) <= max_resident_bytes) {
    ASSIGN_OR_RETURN(table.resident_, file.Read(name, {rows, width}));
  } else {
    ASSIGN_OR_RETURN(Safetensors::Tensor tensor, file.Find(name, {rows, width}));
    table.on_disk_ = std::make_shared<OnDisk>(path, std::move(file), std::move(tensor));
  }
  return table;
}

absl::Status WordTable::Read(std::span<const size_t> ids, std::span<float> out) const {
  if (on_disk_ == nullptr) {
    for (size_t i = 0; i < ids.size(); ++i)
      std::copy_n(&resident_[ids[i] * width_], width_, &out[i * width_]);
    return absl::OkStatus();
  }
  const absl::MutexLock lock(&on_disk_->mu);
  absl::Status status;
  for (size_t i = 0; i < ids.size() && status.ok(); ++i) {
    status = on_disk_->file.ReadPart(on_disk_->tensor, ids[i] * width_, out.subspan(i * width_, width_));
  }
  if (status.ok() && !on_disk_->Overwritten()) return status;
  return Unavailable("{} has changed or become unreadable since it was loaded", on_disk_->path.string());
}

}  // namespace remora::embed
