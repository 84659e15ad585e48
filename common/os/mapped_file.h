#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>
#include <string_view>

namespace remora {

// A whole file in memory, read-only. It may be deleted or replaced meanwhile, but must not be shortened.
class MappedFile {
 public:
  static absl::StatusOr<std::shared_ptr<const MappedFile>> Open(const std::filesystem::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

  // Brings every page in at once, which is quicker than touching them.
  void Populate() const;

 private:
  explicit MappedFile(std::string_view bytes) : bytes_(bytes) {}

  const std::string_view bytes_;
};

}  // namespace remora
