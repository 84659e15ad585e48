#include "index-service/search/channels/meaning_channel.h"

#include <algorithm>
#include <cmath>

namespace remora::search {
namespace {

// The sample has from this many rows to twice as many.
constexpr size_t kSample = 512;

// Zero vectors that join the sample. Without them a scope of one row would be centred to zero.
constexpr size_t kCentroidPriorRows = 8;

}  // namespace

MeaningChannel::MeaningChannel(std::span<const float> query, const VectorIndex& vectors, const RowTable& rows,
                               const Selection& selection)
    : vectors_(vectors) {
  if (selection.total.embedded > 0) query_ = ToFixedUnit(query, vectors);
  if (!usable()) return;
  sample_ = rows.Sample(selection.total.embedded / kSample, &selection);
  centroid_ = MeanOf(sample_, vectors, kCentroidPriorRows);
}

std::vector<std::optional<Closeness>> MeaningChannel::Score(std::span<const Row> rows) const {
  std::vector<std::optional<Closeness>> scores(rows.size());
  if (!usable()) return scores;
  std::vector<PackedVector> packed;
  packed.reserve(rows.size());
  for (const Row row : rows) {
    for (uint32_t number = 0; number < vectors_.Count(row); ++number)
      packed.push_back(vectors_.Get(row, number));
  }
  const std::vector<Products> products = Dots(packed, query_, centroid_);

  const float query_centroid = Dot(query_, centroid_);
  const float centroid_squared = Dot(centroid_, centroid_);
  // |v - c|², for a unit vector v.
  const auto squared_distance = [&](float with_centroid) {
    return std::max(1 - 2 * with_centroid + centroid_squared, 1e-4F);
  };
  auto next = products.begin();
  for (size_t i = 0; i < rows.size(); ++i) {
    for (uint32_t left = vectors_.Count(rows[i]); left > 0; --left, ++next) {
      const float cosine = std::clamp(next->first, -1.0F, 1.0F);
      // (q - c)·(v - c), expanded so that stored vectors need no centring and any scope can have its own c.
      const float centred = (cosine - query_centroid - next->second + centroid_squared) /
                            std::sqrt(squared_distance(query_centroid) * squared_distance(next->second));
      const Closeness best = scores[i].value_or(Closeness());
      scores[i] = {std::max(best.cosine, cosine), std::max(best.centred, centred)};
    }
  }
  return scores;
}

Moments MeaningChannel::CentredMoments() const {
  Moments moments;
  for (const std::optional<Closeness>& closeness : Score(sample_)) moments.Add(closeness->centred);
  return moments;
}

}  // namespace remora::search
