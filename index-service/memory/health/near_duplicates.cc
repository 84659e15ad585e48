#include "index-service/memory/health/near_duplicates.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "index-service/search/channels/query.h"
#include "index-service/storage/sums/census.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::health {
namespace {

using storage::Connection;
using storage::Vector;

constexpr double kBarOnCommonScale = 0.97;
constexpr size_t kBlockRows = 2048;
constexpr int64_t kMostComparisons = 1'000'000'000;
constexpr size_t kClosestKept = 20;
constexpr size_t kLanes = 8;
constexpr size_t kStride = 2 * kLanes;

// The squared distance of unit vectors is 2 - 2 cos. It only grows as it is summed, so nearly every pair is
// ruled out within its first strides. Widths are multiples of kStride.
std::optional<double> CosineIfNear(const Vector& a, const Vector& b, double bar) {
  const auto limit = static_cast<float>(2 - 2 * bar);
  if (a.size() != b.size()) return std::nullopt;
  float distance = 0;
  for (size_t start = 0; start < a.size(); start += kStride) {
    std::array<float, kLanes> lanes{};
    for (size_t i = 0; i < kLanes; ++i) {
      const float low = a[start + i] - b[start + i];
      const float high = a[start + kLanes + i] - b[start + kLanes + i];
      lanes[i] = low * low + high * high;
    }
    distance += std::reduce(lanes.begin(), lanes.end());
    if (!(distance < limit)) return std::nullopt;  // NaN too.
  }
  return 1 - distance / 2;
}

absl::Status Note(Connection& connection, const std::string& agent, NearDuplicates::Pair pair,
                  NearDuplicates& found) {
  ASSIGN_OR_RETURN(const auto older, storage::MemoryTable(connection).Find(agent, pair.older));
  ASSIGN_OR_RETURN(const auto newer, storage::MemoryTable(connection).Find(agent, pair.newer));
  if (!older || !newer || !older->traits.live() || !newer->traits.live() || older->content == newer->content)
    return absl::OkStatus();
  ++found.pairs;
  found.closest.insert(
      std::ranges::upper_bound(found.closest, pair.cosine, std::greater(), &NearDuplicates::Pair::cosine),
      pair);
  if (found.closest.size() > kClosestKept) found.closest.pop_back();
  return absl::OkStatus();
}

}  // namespace

// The common scale stretches a cosine's distance from 1, by a factor that is the model's own.
double NearDuplicateCosine(double related) {
  const double stretch = 1 - search::OnCommonScale(0, static_cast<float>(related));
  return 1 - (1 - kBarOnCommonScale) / stretch;
}

// A block nested loop: each round holds the next block in memory, and streams all older rows past it.
absl::StatusOr<NearDuplicates> FindNearDuplicates(const memory::Core& core, const std::string& agent,
                                                  storage::ModelId model, double bar) {
  NearDuplicates found;
  int64_t comparisons = 0;
  for (int64_t before = INT64_MAX; comparisons < kMostComparisons;) {
    std::vector<std::pair<int64_t, Vector>> block;
    int64_t rows = 0;
    absl::Status noted;
    RETURN_IF_ERROR(core.Read([&](Connection& connection) {
      return storage::WalkMemoryVectors(
          connection, agent, model, before, [&](int64_t id, std::string_view bytes) {
            Vector vector = storage::VectorFromBytes(bytes);
            vector.resize((vector.size() / kStride + 1) * kStride);
            for (const auto& [newer, other] : block) {
              if (const std::optional<double> cosine = CosineIfNear(vector, other, bar))
                noted.Update(Note(connection, agent, {*cosine, id, newer}, found));
            }
            ++rows;
            comparisons += std::ssize(block);
            if (block.size() < kBlockRows) block.emplace_back(id, std::move(vector));
            return noted.ok();
          });
    }));
    RETURN_IF_ERROR(noted);
    found.rows = found.compared + rows;
    found.compared += std::ssize(block);
    if (found.compared == found.rows) break;
    before = block.back().first;
  }
  return found;
}

}  // namespace remora::health
