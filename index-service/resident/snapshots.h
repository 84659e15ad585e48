// Saved copies of the agents' indexes, from which a large one loads in a fraction of the time.
//
// They are disposable: one that is missing, damaged, out of date or written by another release is passed
// over, and the index is built from the database. Each carries a random seal that the database holds too.
// Erasing breaks the seal, and a database that was put in this one's place does not have it.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <optional>
#include <string>

#include "index-service/search/agent_index.h"
#include "index-service/storage/tables/vector_table.h"

namespace remora::memory {

// What an index has seen of its agent.
struct IndexState {
  int64_t epoch = 0;
  int64_t revision = 0;
  storage::ModelId model = storage::kNoModel;

  // Whether the log can bring it up to `position`.
  bool CanFollow(const storage::LogPosition& position, storage::ModelId wanted) const {
    return storage::AreOnlyMovesApart(epoch, position.epoch) && model == wanted && revision >= position.floor;
  }
};

// Gives the agent a new seal, which its next snapshot is to carry. nullopt: the agent has no data.
absl::StatusOr<std::optional<std::string>> RenewSeal(storage::Connection& transaction,
                                                     const std::string& agent);
absl::Status BreakSeal(storage::Connection& transaction, const std::string& agent);

// One folder, with a file for each agent. Loading is thread-safe; only one thread at a time may save or
// sweep.
class Snapshots {
 public:
  struct Loaded {
    search::AgentIndex index;
    IndexState state;
  };

  explicit Snapshots(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // The agent's index over the vectors of `model`, no later than `database`, if the log can do the rest.
  std::optional<Loaded> Load(storage::Connection& database, const std::string& agent,
                             storage::ModelId model) const;

  // Whether the agent has one that looks fit to load, without reading all of it.
  absl::StatusOr<bool> Has(storage::Connection& database, const std::string& agent) const;

  // Requires twice `bytes` to be free, since the store shares the disk.
  bool HasRoomFor(size_t bytes) const;

  absl::Status Save(const std::string& agent, const std::string& seal, const IndexState& state,
                    search::AgentIndex::Image image) const;

  // Deletes every file that could not be loaded, whatever the model.
  absl::Status Sweep(storage::Connection& database) const;

 private:
  std::filesystem::path PathOf(const std::string& agent) const;

  const std::filesystem::path folder_;
};

}  // namespace remora::memory
