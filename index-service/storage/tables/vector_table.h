// Vectors, and the models that made them. Reads name a model, so vectors of two models are never compared.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "index-service/storage/tables/change_log.h"

namespace remora::storage {

using Vector = std::vector<float>;
using ModelId = int64_t;

inline constexpr ModelId kNoModel = 0;

// A vector as it is stored and exported: little-endian float32. Bytes that are left over are dropped.
std::string_view VectorBytes(std::span<const float> vector);
Vector VectorFromBytes(std::string_view bytes);

class ModelTable {
 public:
  struct Known {
    ModelId id = kNoModel;
    Vector probe;  // Its embedding of a fixed text, by which it is recognised.
  };

  explicit ModelTable(Connection& connection) : connection_(connection) {}

  absl::StatusOr<std::vector<Known>> ListKnown();
  absl::StatusOr<ModelId> AddKnown(std::string_view name, std::span<const float> probe);

  // Adds a placeholder for the model that made some imported vectors. They are unusable until Identify.
  absl::StatusOr<ModelId> AddUnknown();
  // Records that `unknown` is `known`. Passing `unknown` twice records that it matches no known model.
  absl::Status Identify(ModelId unknown, ModelId known);

 private:
  Connection& connection_;
};

class VectorTable {
 public:
  explicit VectorTable(Connection& connection) : connection_(connection) {}

  // Replaces a record's vectors: the whole text's, then its passages'. None removes them.
  absl::Status Put(const LockedAgent& agent, RecordRef record, ModelId model,
                   std::span<const Vector> vectors);
  absl::Status DeleteAll(const LockedAgent& agent);

  // A record's vectors, if `model` made them.
  absl::StatusOr<std::vector<Vector>> Find(std::string_view agent, RecordRef record, ModelId model);

  // The same for the records of one kind from id `first` to `last`, by id.
  absl::StatusOr<std::map<int64_t, std::vector<Vector>>> FindBetween(std::string_view agent, RecordKind kind,
                                                                     int64_t first, int64_t last,
                                                                     ModelId model);
  // The same for the memories with these ids.
  absl::StatusOr<std::map<int64_t, std::vector<Vector>>> FindEach(std::string_view agent,
                                                                  std::span<const int64_t> ids,
                                                                  ModelId model);
  // The bytes of the whole text's vector, whichever model made it; empty if there is none.
  absl::StatusOr<std::string> FindAny(std::string_view agent, RecordRef record);

  // The records that have a vector labelled `model`, in order.
  absl::StatusOr<std::vector<RecordRef>> LabelledAs(ModelId model);

  // `agent`'s records with no vector from `model`, except those with an imported one of unidentified model.
  absl::StatusOr<std::vector<RecordRef>> Lacking(std::string_view agent, ModelId model);

 private:
  Connection& connection_;
};

// A memory's whole-text vector, for calibration.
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
