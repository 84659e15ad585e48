#include "embed-client/encoder/safetensors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>

#include "common/status.h"

namespace remora::embed {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little, "safetensors values are copied as they lie");

constexpr uint64_t kMaxHeaderBytes = uint64_t{1} << 20;  // BERT-large needs 50 KB.

float FromBrainFloat(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

float FromHalf(uint16_t bits) {
  const int exponent = (bits >> 10) & 0x1F;
  const auto fraction = static_cast<float>(bits & 0x3FF);
  float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 0x1F) {
    magnitude =
        fraction == 0 ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
  }
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

std::optional<std::vector<uint64_t>> Counts(const Json& object, const char* key) {
  const auto list = object.find(key);
  if (list == object.end() || !list->is_array()) return std::nullopt;
  if (!std::ranges::all_of(*list, &Json::is_number_unsigned)) return std::nullopt;
  return list->get<std::vector<uint64_t>>();
}

uint64_t ValueBytes(const Safetensors::Tensor& tensor) {
  return tensor.type == "F32" ? sizeof(float) : sizeof(uint16_t);
}

// Whether `bytes` is exactly what `shape` needs. Divides, because a product could overflow.
bool Fills(uint64_t bytes, const Safetensors::Shape& shape, uint64_t value_bytes) {
  for (const uint64_t extent : shape) {
    if (extent == 0 || bytes % extent != 0) return false;
    bytes /= extent;
  }
  return bytes == value_bytes;
}

}  // namespace

absl::StatusOr<Safetensors> Safetensors::Open(const std::filesystem::path& path) {
  std::error_code error;
  const uint64_t file_bytes = std::filesystem::file_size(path, error);
  if (error) return InvalidArgument("cannot read it: {}", error.message());
  Safetensors tensors;
  tensors.file_.rdbuf()->pubsetbuf(nullptr, 0);  // Every read is at another place.
  tensors.file_.open(path, std::ios::binary);
  if (!tensors.file_) return InvalidArgument("cannot open it");

  uint64_t header_bytes = 0;
  RETURN_IF_ERROR(tensors.ReadBytes(0, sizeof header_bytes, &header_bytes));
  if (header_bytes > kMaxHeaderBytes || header_bytes + sizeof header_bytes > file_bytes) {
    return InvalidArgument("it is cut short, or not a safetensors file (a Git LFS pointer, perhaps)");
  }
  std::string header(header_bytes, '\0');
  RETURN_IF_ERROR(tensors.ReadBytes(sizeof header_bytes, header_bytes, header.data()));
  const uint64_t data_offset = sizeof header_bytes + header_bytes;
  RETURN_IF_ERROR(tensors.ParseHeader(header, data_offset, file_bytes - data_offset));
  return tensors;
}

absl::Status Safetensors::ParseHeader(const std::string& header, uint64_t data_offset, uint64_t data_bytes) {
  const Json entries = Json::parse(header, nullptr, /*allow_exceptions=*/false);
  if (!entries.is_object()) return InvalidArgument("its header is not a JSON object");
  for (const auto& [name, entry] : entries.get_ref<const Json::object_t&>()) {
    if (name == "__metadata__") continue;
    const auto type = entry.find("dtype");
    const auto shape = Counts(entry, "shape");
    const auto span = Counts(entry, "data_offsets");
    if (type == entry.end() || !type->is_string() || !shape || !span || span->size() != 2) {
      return InvalidArgument("the header's entry for {} is malformed", name);
    }
    if (span->front() > span->back() || span->back() > data_bytes) {
      return InvalidArgument("{} lies outside the file, which may be cut short", name);
    }
    tensors_[name] = {.type = type->get<std::string>(),
                      .shape = *shape,
                      .offset = data_offset + span->front(),
                      .bytes = span->back() - span->front()};
  }
  return absl::OkStatus();
}

absl::StatusOr<Safetensors::Tensor> Safetensors::Find(const std::string& name, const Shape& shape) const {
  const auto found = tensors_.find(name);
  if (found == tensors_.end()) return InvalidArgument("it has no tensor {}", name);
  const Tensor& tensor = found->second;
  if (tensor.shape != shape) {
    return InvalidArgument("{} has the shape [{}] instead of [{}]", name, fmt::join(tensor.shape, ", "),
                           fmt::join(shape, ", "));
  }
  if (tensor.type != "F32" && tensor.type != "F16" && tensor.type != "BF16") {
    return InvalidArgument("{} has the type {}; only F32, F16 and BF16 are supported", name, tensor.type);
  }
  if (!Fills(tensor.bytes, shape, ValueBytes(tensor))) {
    return InvalidArgument("the {} bytes of {} do not fit its shape", tensor.bytes, name);
  }
  return tensor;
}

absl::StatusOr<std::vector<float>> Safetensors::Read(const std::string& name, const Shape& shape) {
  ASSIGN_OR_RETURN(const Tensor tensor, Find(name, shape));
  std::vector<float> values(tensor.bytes / ValueBytes(tensor));
  RETURN_IF_ERROR(ReadPart(tensor, 0, values));
  return values;
}

absl::Status Safetensors::ReadPart(const Tensor& tensor, uint64_t first, std::span<float> out) {
  const uint64_t offset = tensor.offset + first * ValueBytes(tensor);
  if (tensor.type == "F32") return ReadBytes(offset, out.size_bytes(), out.data());
  std::vector<uint16_t> narrow(out.size());
  RETURN_IF_ERROR(ReadBytes(offset, narrow.size() * sizeof(uint16_t), narrow.data()));
  std::ranges::transform(narrow, out.begin(), tensor.type == "F16" ? FromHalf : FromBrainFloat);
  return absl::OkStatus();
}

absl::Status Safetensors::ReadBytes(uint64_t offset, uint64_t count, void* out) {
  file_.clear();
  file_.seekg(static_cast<std::streamoff>(offset));
  file_.read(static_cast<char*>(out), static_cast<std::streamsize>(count));
  return file_ ? absl::OkStatus() : InvalidArgument("it is cut short or unreadable");
}

}  // namespace remora::embed
