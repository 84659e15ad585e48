#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "index-service/search/index/row.h"

namespace remora::search {

class ArchiveReader;
class ArchiveWriter;

// A unit vector in a byte a dimension: codes[i] * scale.
struct PackedVector {
  const int8_t* codes = nullptr;
  float scale = 0;
};

// Each row's vectors: none, the whole text's, or that and its passages'. They lie end to end, and a vector's
// place counts those before it. Copies share nearly all their memory.
class VectorIndex {
 public:
  // Adds the next row, and returns whether it has a vector. The first vector ever added fixes the width. A
  // vector of another width or with no direction is left out, and so are those after it.
  bool Append(std::span<const std::span<const float>> vectors);

  void Compact(const Renumbering& renumbering);

  uint32_t Count(Row row) const { return starts_[row + 1] - starts_[row]; }
  // By row, and one more: the place of its first vector.
  std::span<const uint32_t> starts() const { return starts_; }
  size_t places() const { return scales_.size(); }

  PackedVector At(size_t place) const {
    const size_t block = place / kBlockVectors;
    const int8_t* codes = block < blocks_.size() ? blocks_[block].get() : last_block_.data();
    return {codes + place % kBlockVectors * stride_, scales_[place]};
  }
  PackedVector Get(Row row, uint32_t number) const { return At(starts_[row] + number); }

  // Between the whole texts of two rows, if both have a vector.
  std::optional<float> Cosine(Row a, Row b) const;

  size_t width() const { return width_; }
  // The width padded for the kernel: the number of codes in a PackedVector.
  size_t stride() const { return stride_; }
  size_t MemoryBytes() const;

  // Writes what compacting would leave.
  void Write(ArchiveWriter& archive, const Renumbering& renumbering) const;
  static VectorIndex Read(ArchiveReader& archive);

 private:
  // Codes are kept in blocks so that growth never copies them all, nor needs room for two copies.
  static constexpr size_t kBlockVectors = 1024;

  void SetWidth(size_t width);
  void Push(PackedVector vector);

  size_t width_ = 0;
  size_t stride_ = 0;
  std::vector<std::shared_ptr<const int8_t>> blocks_;  // Full, and never changed.
  std::vector<int8_t> last_block_;
  std::vector<float> scales_;
  std::vector<uint32_t> starts_ = {0};
};

}  // namespace remora::search
