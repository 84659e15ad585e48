// An index's snapshot, with damage that its checksum is taken to have missed. One that is read is then used.
#include "tests/fuzz/target.h"
#include "tests/unit/index-service/search/index_fixture.h"

namespace remora::fuzz {
namespace {

// Its rows have left the store, as they may have since a snapshot was made.
class NoText : public search::TextFinder {
 public:
  absl::Status Propose(std::string_view /*fragment*/, absl::FunctionRef<bool(RecordRef)> wanted,
                       absl::FunctionRef<bool(RecordRef, std::string_view)> /*visit*/) override {
    wanted({.id = 1});
    return absl::OkStatus();
  }
  absl::StatusOr<bool> Read(RecordRef /*ref*/,
                            absl::FunctionRef<bool(RecordRef, std::string_view)> /*visit*/) override {
    return true;
  }
};

void Run(std::string_view input) {
  std::optional<search::AgentIndex> index = search::FromArchive(std::string(input), /*verify=*/false);
  if (!index) return;
  const search::Vector vector = {0.6F, 0.8F, 0, 0};
  search::Query query = {
      .text = "when did dana see the heron", .vector = vector, .now = absl::FromUnixSeconds(1'750'000'000)};
  NoText texts;
  index->Settle();
  Require(index->Search(query, texts).ok(), "it can be searched");
  query.scope = {.project = "pond", .tags = {"birds"}, .as_of = absl::FromUnixSeconds(1'000'000)};
  Require(index->Search(query, texts).ok() && index->Neighbours(query).size() <= query.limit,
          "and within a scope");
  index->Put({.ref = {.id = 2}, .text = "another heron", .conversation = "walk", .vectors = {vector}});
  index->Remove({.id = 1});
  index->Settle();
  Require(index->Search(query, texts).ok() && !search::ArchiveOf(*index).empty(), "and changed, and written");
}

std::vector<std::string> Snapshots() {
  search::Store store;
  std::vector<std::string> snapshots = {search::ArchiveOf(store.index())};
  store.Add({.text = "a heron", .vectors = {{1, 0, 0, 0}}, .speaker = "dana", .conversation = "walk"});
  snapshots.push_back(search::ArchiveOf(store.index()));
  store.Add(
      {.text = "did you see it?", .vectors = {{0, 1, 0, 0}, {0, 0, 1, 0}}, .conversation = "walk", .day = 2});
  store.Add({.text = "the heron nests",
             .project = "pond",
             .channel = "notes",
             .source = "chat:1",
             .day = 3,
             .traits = {.tags = {"birds"},
                        .validity = {.superseded = absl::FromUnixSeconds(2'000'000), .successor = 1}}});
  store.Add({.text = "saw the heron yesterday"}, RecordKind::kEpisode);
  snapshots.push_back(search::ArchiveOf(store.index()));
  return snapshots;
}

}  // namespace

Target Snapshot() { return {.name = "snapshot", .run = Run, .make_seeds = Snapshots}; }

}  // namespace remora::fuzz
