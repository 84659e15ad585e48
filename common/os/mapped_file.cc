#include "common/os/mapped_file.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "common/os/file.h"
#include "common/status.h"

namespace remora {

absl::StatusOr<std::shared_ptr<const MappedFile>> MappedFile::Open(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const File file, File::Open(path, File::Mode::kRead));
  struct stat facts{};
  if (fstat(file.descriptor(), &facts) != 0) return SystemError("inspect", path);
  const auto size = static_cast<size_t>(facts.st_size);
  const void* start = size == 0 ? nullptr : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (start == MAP_FAILED) return SystemError("map", path);
  return std::shared_ptr<const MappedFile>(new MappedFile({static_cast<const char*>(start), size}));
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void MappedFile::Populate() const {
  madvise(const_cast<char*>(bytes_.data()), bytes_.size(), MADV_POPULATE_READ);
}

}  // namespace remora
