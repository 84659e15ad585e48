// Samples of the memories' whole-text vectors. They are chosen by id, so the same store gives the same
// sample.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "index-service/storage/tables/vector_table.h"

namespace remora::storage {

struct SampledMemory {
  std::string agent;
  std::string timestamp;
  Vector vector;
};

enum class Sampling : uint8_t { kEvenlySpread, kLatest };

// At most `count` of the memories that `model` has embedded, by id. The agent "" stands for all.
absl::StatusOr<std::vector<SampledMemory>> SampleMemories(Connection& connection, std::string_view agent,
                                                          ModelId model, size_t count, Sampling sampling);

}  // namespace remora::storage
