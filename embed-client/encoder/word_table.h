// A model's vector for each token of its vocabulary.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace remora::embed {

// A multilingual table is most of its model, and a user's texts touch little of it. So a large table stays in
// its file, from which each row is read when it is needed. Thread-safe.
class WordTable {
 public:
  static constexpr size_t kMaxResidentBytes = size_t{64} << 20;

  // The tensor `name` of the safetensors file at `path`.
  static absl::StatusOr<WordTable> Open(const std::filesystem::path& path, const std::string& name,
                                        size_t rows, size_t width,
                                        size_t max_resident_bytes = kMaxResidentBytes);

  // Writes the rows for `ids`, which are in range, end to end. Unavailable if the file has been overwritten.
  absl::Status Read(std::span<const size_t> ids, std::span<float> out) const;

 private:
  struct OnDisk;

  size_t width_ = 0;
  std::vector<float> resident_;
  std::shared_ptr<OnDisk> on_disk_;  // Null if the table is resident.
};

}  // namespace remora::embed
