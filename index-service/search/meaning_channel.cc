#include "index-service/search/meaning_channel.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "index-service/search/dot_kernel.h"

namespace remora::search {
namespace {

// The fixed-point value of 1 in the query and the centroid.
constexpr float kOne = 32767;

// The centroid is taken over about this many rows.
constexpr size_t kCentroidSample = 512;

// Rows at the origin that join the sample. Without them a scope of one row would be centred to nothing.
constexpr int64_t kCentroidPriorRows = 8;

using FixedVector = std::vector<int16_t>;

float Dot(const FixedVector& a, const FixedVector& b) {
  return static_cast<float>(std::inner_product(a.begin(), a.end(), b.begin(), int64_t{0})) / (kOne * kOne);
}

// Empty if `vector` has no direction.
FixedVector ToFixedUnit(std::span<const float> vector, size_t stride) {
  const float length = std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0F));
  if (!std::isnormal(length)) return {};
  FixedVector fixed(stride);
  std::ranges::transform(vector, fixed.begin(), [&](float value) {
    return static_cast<int16_t>(std::lround(std::clamp(value / length, -1.0F, 1.0F) * kOne));
  });
  return fixed;
}

// Spreads ids evenly over 64 bits, so that those under a bound are a fair sample even when they come at a
// stride, as they do when agents take turns.
uint64_t Scatter(int64_t id) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return static_cast<uint64_t>(id) * kGoldenRatio;
}

// The sample is chosen by id and summed in integers, so the order of rows cannot change the result.
FixedVector Centroid(const VectorIndex& vectors, const RowTable& rows, const Selection& selection) {
  const auto embedded =
      std::ranges::count_if(selection.rows, [&](Row row) { return vectors.Count(row) > 0; });
  const uint64_t bound =
      std::numeric_limits<uint64_t>::max() / std::max<uint64_t>(1, embedded / kCentroidSample);
  std::vector<int64_t> sums(vectors.stride());
  int64_t sampled = 0;
  for (const Row row : selection.rows) {
    if (Scatter(rows[row].id) > bound || vectors.Count(row) == 0) continue;
    const PackedVector vector = vectors.Get(row, 0);
    const int64_t scale = std::lround(vector.scale * kOne * kOne);
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += vector.codes[i] * scale;
    ++sampled;
  }
  const int64_t divisor = (sampled + kCentroidPriorRows) * static_cast<int64_t>(kOne);
  FixedVector centroid(sums.size());
  std::ranges::transform(sums, centroid.begin(),
                         [&](int64_t sum) { return static_cast<int16_t>(sum / divisor); });
  return centroid;
}

// Feeds vectors to the kernel in batches, and keeps each row's best scores.
class Scanner {
 public:
  Scanner(FixedVector query, FixedVector centroid, size_t rows)
      : query_(std::move(query)),
        centroid_(std::move(centroid)),
        query_centroid_(Dot(query_, centroid_)),
        centroid_squared_(Dot(centroid_, centroid_)),
        scores_{.cosine = std::vector<float>(rows, std::numeric_limits<float>::quiet_NaN()),
                .centred = std::vector<float>(rows, -1)} {}

  void Add(Row row, PackedVector vector) {
    rows_[pending_] = row;
    codes_[pending_] = vector.codes;
    scales_[pending_] = vector.scale / kOne;
    if (++pending_ == kBatch) Flush();
  }

  MeaningScores Finish() && {
    Flush();
    return std::move(scores_);
  }

 private:
  static constexpr size_t kBatch = 512;

  // |v - c|², for a unit vector v.
  float SquaredDistanceToCentroid(float dot_with_centroid) const {
    return std::max(1 - 2 * dot_with_centroid + centroid_squared_, 1e-4F);
  }

  void Flush() {
    DotPairs(std::span(codes_).first(pending_), query_, centroid_, dots_);
    const float query_distance = SquaredDistanceToCentroid(query_centroid_);
    for (size_t i = 0; i < pending_; ++i) {
      const float cosine = std::clamp(static_cast<float>(dots_[i].first) * scales_[i], -1.0F, 1.0F);
      const float with_centroid = static_cast<float>(dots_[i].second) * scales_[i];
      // (q - c)·(v - c), expanded so that stored vectors need no centring and any scope can have its own c.
      const float centred = (cosine - query_centroid_ - with_centroid + centroid_squared_) /
                            std::sqrt(query_distance * SquaredDistanceToCentroid(with_centroid));
      const Row row = rows_[i];
      if (!scores_.Has(row) || cosine > scores_.cosine[row]) scores_.cosine[row] = cosine;
      scores_.centred[row] = std::max(scores_.centred[row], centred);
    }
    pending_ = 0;
  }

  const FixedVector query_;
  const FixedVector centroid_;
  const float query_centroid_;
  const float centroid_squared_;
  MeaningScores scores_;

  size_t pending_ = 0;
  std::array<Row, kBatch> rows_{};
  std::array<const int8_t*, kBatch> codes_{};
  std::array<float, kBatch> scales_{};
  std::array<DotPair, kBatch> dots_{};
};

}  // namespace

MeaningScores ScoreMeaning(std::span<const float> query, const VectorIndex& vectors, const RowTable& rows,
                           const Selection& selection) {
  if (query.size() != vectors.width()) return {};
  FixedVector fixed = ToFixedUnit(query, vectors.stride());
  if (fixed.empty()) return {};
  Scanner scanner(std::move(fixed), Centroid(vectors, rows, selection), rows.size());
  for (const Row row : selection.rows) {
    for (uint32_t number = 0; number < vectors.Count(row); ++number)
      scanner.Add(row, vectors.Get(row, number));
  }
  return std::move(scanner).Finish();
}

}  // namespace remora::search
