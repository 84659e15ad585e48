#include "index-service/memory/reconstruct/clusters.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <utility>

#include "common/status.h"

namespace remora::reconstruct {
namespace {

// Strongest first.
enum class Tie : uint8_t { kMessage, kEpisode, kAdjacent, kRelation, kNone };

std::string_view NameOf(Tie tie) {
  static constexpr std::array<std::string_view, 5> kNames = {"cluster:msg_id", "cluster:episode",
                                                             "cluster:adjacent", "cluster:relation", ""};
  return kNames[static_cast<size_t>(tie)];
}

// Disjoint sets of rows, each led by its best. Ties must be made strongest first.
class Clusterer {
 public:
  explicit Clusterer(std::vector<Row> rows)
      : rows_(std::move(rows)), leaders_(rows_.size()), ties_(rows_.size(), Tie::kNone) {
    std::iota(leaders_.begin(), leaders_.end(), size_t{0});
  }

  void TiePairs(Tie tie, bool (*tied)(const Row&, const Row&)) {
    for (size_t a = 0; a < rows_.size(); ++a) {
      for (size_t b = 0; b < rows_.size(); ++b) {
        if (a != b && tied(rows_[a], rows_[b])) Unite(a, b, tie, NameOf(tie));
      }
    }
  }

  // A burst is measured from its first row, so that a steady run of messages does not chain into one item.
  void TieBursts(absl::Duration adjacency) {
    std::map<std::array<std::string_view, 4>, std::vector<size_t>> by_speaker;
    for (size_t i = 0; i < rows_.size(); ++i) {
      const Row& row = rows_[i];
      if (row.time && !row.source_id.empty())
        by_speaker[{row.source_type, row.source_id, row.project, row.channel}].push_back(i);
    }
    for (auto& [speaker, turns] : by_speaker) {
      std::ranges::sort(turns, {}, [&](size_t turn) { return std::pair(TimeOf(rows_[turn]), turn); });
      size_t first = turns.front();
      for (const size_t turn : std::span(turns).subspan(1)) {
        if (TimeOf(rows_[turn]) - TimeOf(rows_[first]) > adjacency) {
          first = turn;
        } else {
          Unite(first, turn, Tie::kAdjacent, NameOf(Tie::kAdjacent));
        }
      }
    }
  }

  absl::Status TieRelated(memory::Graph& graph) {
    for (size_t subject = 0; subject < rows_.size(); ++subject) {
      ASSIGN_OR_RETURN(const auto relations, graph.RelationsAt(storage::Node::Of(rows_[subject].ref)));
      for (const storage::Relation& relation : relations) {
        for (size_t object = 0; object < rows_.size(); ++object) {
          if (object != subject && relation.object.record() == rows_[object].ref)
            Unite(subject, object, Tie::kRelation, "relation:" + relation.predicate);
        }
      }
    }
    return absl::OkStatus();
  }

  std::vector<Cluster> Finish() && {
    std::map<size_t, Cluster> by_leader;
    for (size_t i = 0; i < rows_.size(); ++i) by_leader[LeaderOf(i)].rows.push_back(std::move(rows_[i]));
    std::vector<Cluster> clusters;
    for (auto& [leader, cluster] : by_leader) {
      cluster.tie = NameOf(ties_[leader]);
      clusters.push_back(std::move(cluster));
    }
    return clusters;
  }

 private:
  size_t LeaderOf(size_t row) const {
    while (leaders_[row] != row) row = leaders_[row];
    return row;
  }

  void Unite(size_t a, size_t b, Tie tie, std::string_view why) {
    for (const size_t row : {a, b}) {
      if (rows_[row].why.empty()) rows_[row].why = why;
    }
    const auto [leader, follower] = std::minmax({LeaderOf(a), LeaderOf(b)});
    leaders_[follower] = leader;
    ties_[leader] = std::min({ties_[leader], ties_[follower], tie});
  }

  std::vector<Row> rows_;
  std::vector<size_t> leaders_;
  std::vector<Tie> ties_;  // By leader.
};

}  // namespace

absl::StatusOr<std::vector<Cluster>> FormClusters(std::vector<Row> candidates, memory::Graph& graph,
                                                  absl::Duration adjacency) {
  Clusterer clusterer(std::move(candidates));
  clusterer.TiePairs(Tie::kMessage, SameMessage);
  clusterer.TiePairs(Tie::kEpisode, Spans);
  clusterer.TieBursts(adjacency);
  RETURN_IF_ERROR(clusterer.TieRelated(graph));
  return std::move(clusterer).Finish();
}

}  // namespace remora::reconstruct
