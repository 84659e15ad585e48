// A snapshot of one agent's memories, as it would be after the steps that have been planned so far.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <span>
#include <vector>

#include "index-service/memory/consolidation/consolidate.h"
#include "index-service/storage/records.h"

namespace remora::consolidation {

// All that consolidation may change of a memory.
struct MutableFields {
  std::string project;
  Traits traits;

  friend bool operator==(const MutableFields&, const MutableFields&) = default;
};

// With `before` equal to `after`, it is a precondition: its step applies only if the memory is unchanged.
struct Change {
  int64_t id = 0;
  uint64_t text_hash = 0;
  MutableFields before;
  MutableFields after;
};

// Starts a change of `memory`.
Change ChangeOf(const storage::Memory& memory);

// Takes effect whole or not at all. Its first change is of the memory that it is about.
struct Step {
  std::vector<Change> changes;
  std::optional<Outcome> promoted;
  std::vector<Outcome> retired;
  int64_t kept_id = 0;  // Unless 0, the memory that gets the first one's declarations.
};

Item ItemOf(const storage::Memory& memory);
bool IsProtected(const storage::Memory& memory);
// When it was last stated or confirmed.
absl::Time StatedAt(const storage::Memory& memory);

// The subject of the mark that a step leaves on the memory that it is about.
std::string MarkSubject(int64_t id, Tier tier);

class Draft {
 public:
  struct Neighbour {
    storage::Memory memory;
    std::optional<float> cosine;
  };

  Draft(memory::Core& core, storage::Connection& snapshot, const Request& request)
      : core_(core), snapshot_(snapshot), request_(request) {}

  // Reads the snapshot itself, by id.
  absl::Status ForEach(Tier tier, absl::FunctionRef<absl::Status(storage::Memory&)> visit);
  // Of the curated memories: the latest that were superseded or retired, and those about the user.
  absl::Status ForEachEndedOrAboutUser(absl::FunctionRef<absl::Status(storage::Memory&)> visit);

  // These see the planned steps. Cancelled: the request's `keep_going` returned false.
  absl::StatusOr<storage::Memory> Load(int64_t id);
  absl::StatusOr<std::vector<storage::Memory>> Predecessors(int64_t id);
  // The candidates of the prompt that `candidate` is from, whatever has become of them.
  absl::StatusOr<std::vector<storage::Memory>> SiblingsOf(const storage::Memory& candidate);
  // A few curated memories that hold now and may say what `memory` does, wherever both can be seen together.
  absl::StatusOr<std::vector<Neighbour>> Neighbours(const storage::Memory& memory);

  // Empty if it has none.
  absl::StatusOr<storage::Vector> VectorOf(int64_t id);
  // A cosine of the store's model, on the scale that Compare expects. Those of neighbours are on it already.
  float OnCommonScale(float cosine) const;

  // Whether its owner retired it, rather than consolidation or its own expiry.
  absl::StatusOr<bool> WasRejected(const storage::Memory& memory);
  // Whether `candidate` says what a memory did until it was given another text, after `time`.
  absl::StatusOr<bool> WasCorrectedAfter(const storage::Memory& candidate, absl::Time time);
  // When a prompt last called for it, as far as the log of injections goes back.
  absl::StatusOr<absl::Time> LastCalledFor(int64_t id);
  absl::StatusOr<bool> KeepsBoth(int64_t a, int64_t b);
  absl::StatusOr<bool> HasDeclarations(int64_t id);

  // A step that retires `memory`, to be completed and proposed.
  Step Retirement(const storage::Memory& memory, std::string_view reason, int64_t in_favour_of = 0) const;
  // Returns whether the step was accepted.
  absl::StatusOr<bool> Propose(Step step);
  void NoteDue(absl::Time time);

  const Settings& settings() const { return core_.settings(); }
  bool is_for_fresh() const { return !request_.fresh.empty(); }
  std::span<const int64_t> fresh() const { return request_.fresh; }
  absl::Time now() const { return now_; }
  // Whether an unattended run has left out a step because it was undone.
  bool has_held_back() const { return has_held_back_; }
  absl::Time next_due() const { return next_due_; }
  std::vector<Step>& steps() { return steps_; }

 private:
  absl::Status CheckGoing() const;
  void Overlay(storage::Memory& memory) const;

  memory::Core& core_;
  storage::Connection& snapshot_;
  const Request& request_;
  const absl::Time now_ = absl::FromUnixMicros(absl::ToUnixMicros(core_.now()));  // As it will be stored.
  const storage::ModelId model_ = core_.vectorizer().current_model();
  absl::Time next_due_ = absl::InfiniteFuture();
  std::vector<Step> steps_;
  absl::flat_hash_map<int64_t, size_t> last_steps_;  // For each memory that is named in a step.
  std::optional<absl::flat_hash_map<int64_t, absl::Time>> last_called_for_;
  bool promotes_ = false;
  bool has_held_back_ = false;
};

}  // namespace remora::consolidation
