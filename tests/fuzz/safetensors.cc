// A model's weights. The input is read as a file, and as a header, since the length before one rarely
// survives.
#include "embed-client/encoder/safetensors.h"

#include <array>
#include <bit>

#include "tests/fuzz/target.h"

namespace remora::fuzz {
namespace {

constexpr size_t kDataBytes = 48;

std::string FileWith(std::string_view header) {
  const auto length = std::bit_cast<std::array<char, sizeof(uint64_t)>>(uint64_t{header.size()});
  return std::string(length.begin(), length.end()).append(header).append(kDataBytes, '\x3c');
}

void Read(std::string_view bytes) {
  absl::StatusOr<embed::Safetensors> file = embed::Safetensors::Open(Save("model.safetensors", bytes));
  Require(file.ok() || absl::IsInvalidArgument(file.status()), "a file opens, or is blamed");
  if (!file.ok()) return;
  for (const char* name : {"a", "b", "c"}) {
    const auto tensor = file->Find(name, {2, 3});
    if (!tensor.ok()) continue;
    Require(tensor->offset <= bytes.size() && tensor->bytes <= bytes.size() - tensor->offset,
            "a tensor is in its file");
    Require(file->Read(name, {2, 3}).value().size() == 6, "a tensor has the values of its shape");
  }
}

void Run(std::string_view input) {
  Read(input);
  Read(FileWith(input));
}

std::vector<std::string> Models() {
  const std::string header = R"({"__metadata__":{"format":"pt"},)"
                             R"("a":{"dtype":"F32","shape":[2,3],"data_offsets":[0,24]},)"
                             R"("b":{"dtype":"F16","shape":[2,3],"data_offsets":[24,36]},)"
                             R"("c":{"dtype":"BF16","shape":[2,3],"data_offsets":[36,48]}})";
  return {header, FileWith(header)};
}

}  // namespace

Target Safetensors() { return {.name = "safetensors", .run = Run, .make_seeds = Models}; }

}  // namespace remora::fuzz
