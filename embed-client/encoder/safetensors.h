// Reads the safetensors format: eight bytes that give the size of a JSON header, the header, then the data.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <vector>

namespace remora::embed {

// Trusts nothing in the file: whatever is wrong with it gives InvalidArgument. The file is read rather than
// mapped, so that overwriting it cannot crash the process. Not thread-safe.
class Safetensors {
 public:
  using Shape = std::vector<uint64_t>;

  struct Tensor {
    std::string type;
    Shape shape;
    uint64_t offset = 0;  // From the start of the file.
    uint64_t bytes = 0;
  };

  static absl::StatusOr<Safetensors> Open(const std::filesystem::path& path);

  bool Contains(const std::string& name) const { return tensors_.contains(name); }

  // An F32, F16 or BF16 tensor, which must have exactly this shape.
  absl::StatusOr<Tensor> Find(const std::string& name, const Shape& shape) const;

  // The values of such a tensor, row by row.
  absl::StatusOr<std::vector<float>> Read(const std::string& name, const Shape& shape);

  // Fills `out` with the values of a tensor that Find gave, from the one at `first` on. It must have them.
  absl::Status ReadPart(const Tensor& tensor, uint64_t first, std::span<float> out);

 private:
  Safetensors() = default;

  absl::Status ParseHeader(const std::string& header, uint64_t data_offset, uint64_t data_bytes);
  absl::Status ReadBytes(uint64_t offset, uint64_t count, void* out);

  std::ifstream file_;
  absl::flat_hash_map<std::string, Tensor> tensors_;
};

}  // namespace remora::embed
