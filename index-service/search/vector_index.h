#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "index-service/search/row.h"

namespace remora::search {

// A unit vector in a byte a dimension: codes[i] * scale.
struct PackedVector {
  const int8_t* codes = nullptr;
  float scale = 0;
};

// Each row's vectors: none, the whole text's, or that and its passages'.
class VectorIndex {
 public:
  // Adds the next row. The first vector ever added fixes the width. A vector of another width or with no
  // direction is left out, and so are those after it.
  void Append(std::span<const std::span<const float>> vectors);

  void Compact(const Renumbering& renumbering);

  uint32_t Count(Row row) const { return starts_[row + 1] - starts_[row]; }

  PackedVector Get(Row row, uint32_t number) const {
    const size_t place = starts_[row] + number;
    return {&blocks_[place / kBlockVectors][place % kBlockVectors * stride_], scales_[place]};
  }

  // Between the whole texts of two rows, if both have a vector.
  std::optional<float> Cosine(Row a, Row b) const;

  size_t width() const { return width_; }
  // The width padded for the kernel: the number of codes in a PackedVector.
  size_t stride() const { return stride_; }
  size_t MemoryBytes() const;

 private:
  // Codes are kept in blocks so that growth never copies them all, nor needs room for two copies.
  static constexpr size_t kBlockVectors = 1024;

  void Push(std::span<const int8_t> codes, float scale);

  size_t width_ = 0;
  size_t stride_ = 0;
  std::vector<std::vector<int8_t>> blocks_;
  std::vector<float> scales_;
  std::vector<uint32_t> starts_ = {0};  // Where each row's vectors start, and where the next row's will.
};

}  // namespace remora::search
