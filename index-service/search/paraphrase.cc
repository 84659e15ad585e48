#include "index-service/search/paraphrase.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace remora::search {
namespace {

// With fewer notes, a term's direction is that of whatever else they say.
constexpr size_t kFewestHolders = 4;
constexpr size_t kMostHolders = 32;
constexpr size_t kNotesInMean = 512;

// A term that is used of all sorts of things has a short direction, which this keeps from being trusted.
constexpr float kDamping = 0.05F;

float Dot(const std::vector<float>& a, const std::vector<float>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0F);
}

}  // namespace

bool Paraphrases::IsNote(Row row) const {
  return evidence_.meaning.Has(row) && !rows_[row].captured && rows_[row].conversation == kNoConversation;
}

std::vector<float> Paraphrases::MeanOfNewest(std::vector<Row> notes, size_t count) const {
  count = std::min(count, notes.size());
  const auto newer = [&](Row a, Row b) { return rows_.IsNewer(a, b); };
  std::ranges::nth_element(notes, notes.begin() + static_cast<ptrdiff_t>(count), newer);
  notes.resize(count);
  std::ranges::sort(notes, newer);  // So that the sum does not depend on the rows' numbers.
  std::vector<float> mean(vectors_.width());
  for (const Row row : notes) {
    const PackedVector packed = vectors_.Get(row, 0);
    const float scale = packed.scale / static_cast<float>(count);
    for (size_t i = 0; i < mean.size(); ++i) mean[i] += static_cast<float>(packed.codes[i]) * scale;
  }
  return mean;
}

std::vector<float> Paraphrases::Centred(std::vector<float> vector) {
  if (mean_.empty()) {
    std::vector<Row> notes;
    for (Row row = 0; row < rows_.size(); ++row) {
      if (IsNote(row)) notes.push_back(row);
    }
    mean_ = MeanOfNewest(std::move(notes), kNotesInMean);
  }
  std::ranges::transform(vector, mean_, vector.begin(), std::minus());
  return vector;
}

const std::vector<float>& Paraphrases::DirectionOf(size_t term) {
  std::optional<std::vector<float>>& direction = directions_[term];
  if (direction) return *direction;
  std::vector<Row> holders;
  for (const Posting& posting : evidence_.terms[term].postings) {
    if (IsNote(posting.row)) holders.push_back(posting.row);
  }
  if (holders.size() < kFewestHolders) return direction.emplace();
  return direction.emplace(Centred(MeanOfNewest(std::move(holders), kMostHolders)));
}

size_t Paraphrases::SubjectTerm() {
  if (subject_) return *subject_;
  std::vector<ptrdiff_t> holders;
  holders.reserve(evidence_.terms.size());
  for (const QueryTerm& term : evidence_.terms)
    holders.push_back(std::ranges::count_if(term.postings, [&](const Posting& p) { return IsNote(p.row); }));
  return subject_.emplace(static_cast<size_t>(std::ranges::max_element(holders) - holders.begin()));
}

std::optional<float> Paraphrases::Conveyed(Row row, Row rival) {
  const std::vector<float> centred = Centred(MeanOfNewest({row}, 1));
  float least = 1;
  for (size_t number = 0; number < evidence_.terms.size(); ++number) {
    const QueryTerm& term = evidence_.terms[number];
    if (term.postings.empty() || term.kind == text::TermKind::kCompound) continue;
    const auto is_in = [&](Row holder) {
      return std::ranges::binary_search(term.postings, holder, {}, &Posting::row);
    };
    if (is_in(row)) continue;
    const std::vector<float>& direction = DirectionOf(number);
    if (direction.empty() && is_in(rival)) return std::nullopt;
    if (direction.empty()) continue;
    if (number == SubjectTerm()) return 0;
    least = std::min(least, Dot(centred, direction) / (Dot(direction, direction) + kDamping));
  }
  return std::max(least, 0.0F);
}

float Paraphrases::CentredCosine(Row a, Row b) {
  const std::vector<float> first = Centred(MeanOfNewest({a}, 1));
  const std::vector<float> second = Centred(MeanOfNewest({b}, 1));
  const float lengths = std::sqrt(Dot(first, first) * Dot(second, second));
  return std::isnormal(lengths) ? Dot(first, second) / lengths : 1;
}

}  // namespace remora::search
