#include "index-service/search/rank/paraphrase.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace remora::search {
namespace {

// With fewer notes, a term's direction is that of whatever else they say.
constexpr size_t kFewestHolders = 4;
constexpr size_t kMostHolders = 32;
constexpr size_t kNotesInMean = 512;

// A term that is used of all sorts of things has a short direction, which this keeps from being trusted.
constexpr float kDamping = 0.05F;

// Keeps the newest of the notes that it is offered, which should come with the highest row first.
class NewestNotes {
 public:
  NewestNotes(size_t count, const RowTable& rows, const Selection& selection)
      : count_(count), rows_(rows), selection_(selection) {}

  // Whether any row of this one's block could still be kept.
  bool Wants(Row row) const { return rows_.BlockOf(row).newest_micros >= oldest_micros_; }

  void Offer(Row row) {
    if (!selection_.IsNote(row) || rows_[row].micros < oldest_micros_) return;
    notes_.push_back(row);
    if (notes_.size() == 2 * count_) Trim();
  }

  std::vector<Row> Take() {
    if (notes_.size() > count_) Trim();
    return std::move(notes_);
  }

 private:
  void Trim() {
    std::ranges::nth_element(notes_, notes_.begin() + static_cast<ptrdiff_t>(count_ - 1),
                             [&](Row a, Row b) { return rows_.IsNewer(a, b); });
    notes_.resize(count_);
    oldest_micros_ = rows_[notes_.back()].micros;
  }

  const size_t count_;
  const RowTable& rows_;
  const Selection& selection_;
  std::vector<Row> notes_;
  int64_t oldest_micros_ = std::numeric_limits<int64_t>::min();
};

}  // namespace

const FixedVector& Paraphrases::Mean() {
  if (!mean_.empty()) return mean_;
  NewestNotes newest(kNotesInMean, rows_, selection_);
  for (auto row = static_cast<Row>(rows_.size()); row-- > 0;) {
    if (newest.Wants(row)) {
      newest.Offer(row);
    } else {
      row -= row % RowTable::kBlockRows;
    }
  }
  mean_ = MeanOf(newest.Take(), vectors_);
  mean_squared_ = Dot(mean_, mean_);
  return mean_;
}

const Paraphrases::Direction& Paraphrases::DirectionOf(size_t term) {
  std::optional<Direction>& direction = directions_[term];
  if (direction) return *direction;
  NewestNotes newest(kMostHolders, rows_, selection_);
  const std::vector<Posting>& postings = terms_[term].postings;
  for (auto end = postings.end(); end != postings.begin();) {
    const Row row = (--end)->row;
    if (newest.Wants(row)) {
      newest.Offer(row);
    } else {
      end = std::ranges::lower_bound(postings.begin(), end, row - row % RowTable::kBlockRows, {},
                                     &Posting::row);
    }
  }
  const std::vector<Row> notes = newest.Take();
  if (notes.size() < kFewestHolders) return direction.emplace(Direction{});
  const FixedVector holders = MeanOf(notes, vectors_);
  const float with_mean = Dot(holders, Mean());
  return direction.emplace(
      Direction{.holders = holders,
                .along_mean = with_mean - mean_squared_,
                .squared_length = Dot(holders, holders) - 2 * with_mean + mean_squared_});
}

size_t Paraphrases::SubjectTerm() {
  if (subject_) return *subject_;
  std::vector<ptrdiff_t> holders;
  holders.reserve(terms_.size());
  for (const QueryTerm& term : terms_) {
    holders.push_back(
        std::ranges::count_if(term.postings, [&](const Posting& p) { return selection_.IsNote(p.row); }));
  }
  return subject_.emplace(static_cast<size_t>(std::ranges::max_element(holders) - holders.begin()));
}

std::optional<float> Paraphrases::Conveyed(Row row, Row rival) {
  float least = 1;
  for (size_t number = 0; number < terms_.size(); ++number) {
    const QueryTerm& term = terms_[number];
    if (term.postings.empty() || term.kind == text::TermKind::kCompound) continue;
    const auto is_in = [&](Row holder) {
      return std::ranges::binary_search(term.postings, holder, {}, &Posting::row);
    };
    if (is_in(row)) continue;
    const Direction& direction = DirectionOf(number);
    if (direction.holders.empty() && is_in(rival)) return std::nullopt;
    if (direction.holders.empty()) continue;
    if (number == SubjectTerm()) return 0;
    const Products with = Dots({{vectors_.Get(row, 0)}}, direction.holders, Mean()).front();
    least = std::min(
        least, (with.first - with.second - direction.along_mean) / (direction.squared_length + kDamping));
  }
  return std::max(least, 0.0F);
}

float Paraphrases::CentredCosine(Row a, Row b) {
  const std::vector<Products> with_mean = Dots({{vectors_.Get(a, 0), vectors_.Get(b, 0)}}, Mean(), Mean());
  const float first = with_mean[0].first;
  const float second = with_mean[1].first;
  const float squares = (1 - 2 * first + mean_squared_) * (1 - 2 * second + mean_squared_);
  // A row at the mean has no direction from it, only rounding error.
  constexpr float kLeastSquares = 1e-7F;
  if (squares < kLeastSquares) return 1;
  return (*vectors_.Cosine(a, b) - first - second + mean_squared_) / std::sqrt(squares);
}

}  // namespace remora::search
