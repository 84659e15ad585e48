#include "index-service/search/shortlist.h"

#include <algorithm>
#include <limits>

#include "index-service/search/signals.h"

namespace remora::search {
namespace {

constexpr float kLowest = -std::numeric_limits<float>::infinity();

// Keeps the best of the rows that it is offered, in constant time for each.
class BestRows {
 public:
  BestRows(size_t count, const RowTable& rows) : count_(count), better_{&rows} {}

  // No row that scores less is among the best.
  float floor() const { return last_.score; }

  void Offer(Row row, float score) {
    if (score >= last_.score) [[unlikely]]
      Keep({row, score});
  }

  void MoveTo(std::vector<Row>& rows) {
    if (kept_.size() > count_) Trim();
    for (const Candidate& candidate : kept_) rows.push_back(candidate.row);
  }

 private:
  void Keep(Candidate candidate) {
    if (!better_(candidate, last_)) return;
    kept_.push_back(candidate);
    if (kept_.size() == 2 * count_) Trim();
  }

  void Trim() {
    std::ranges::nth_element(kept_, kept_.begin() + static_cast<ptrdiff_t>(count_ - 1), better_);
    kept_.resize(count_);
    last_ = kept_.back();
  }

  const size_t count_;
  const BetterCandidate better_;
  std::vector<Candidate> kept_;
  Candidate last_{.score = kLowest};
};

// What a scan makes of a row's closest vector.
struct Estimate {
  float sum = kLowest;
  float cosine = kLowest;
};

// The row's vectors are at the places from `first` up to `last`: at least one.
Estimate EstimateOf(const SignScan& scan, uint32_t first, uint32_t last) {
  Estimate best{static_cast<float>(scan.Sum(first)), scan.Cosine(first)};
  for (uint32_t place = first + 1; place < last; ++place)
    best = {std::max<float>(best.sum, scan.Sum(place)), std::max(best.cosine, scan.Cosine(place))};
  return best;
}

Standardizer StandardOfSums(const Survey& survey) {
  const std::span<const uint32_t> starts = survey.vectors.starts();
  Moments moments;
  for (const Row row : survey.sample) moments.Add(EstimateOf(*survey.scan, starts[row], starts[row + 1]).sum);
  return moments.Fit(1);
}

class FirstPass {
 public:
  FirstPass(const Survey& survey, size_t depth)
      : survey_(survey),
        standard_(StandardOfSums(survey)),
        overall_(depth, survey.rows),
        of_period_(depth, survey.rows),
        literal_(depth, survey.rows),
        by_cosine_(depth, survey.rows),
        by_words_(depth / 2, survey.rows) {}

  // Newest first, as ties go to the newer row and the older ones are then refused at once.
  std::vector<Row> Run() {
    constexpr size_t kBlock = RowTable::kBlockRows;
    for (size_t end = survey_.rows.size(); end > 0; end = (end - 1) / kBlock * kBlock)
      VisitBlock(static_cast<Row>((end - 1) / kBlock * kBlock), static_cast<Row>(end));
    std::vector<Row> rows;
    for (BestRows* best : {&overall_, &of_period_, &literal_, &by_cosine_, &by_words_}) best->MoveTo(rows);
    return rows;
  }

 private:
  bool OverlapsPeriod(const RowTable::Bounds& block) const {
    return survey_.period && survey_.period->start <= absl::FromUnixMicros(block.newest_micros) &&
           absl::FromUnixMicros(block.oldest_micros) < survey_.period->end;
  }

  // Reads a row's facts only if the most that they could add would bring it onto a list.
  void VisitBlock(Row first, Row end) {
    const RowTable::Bounds& block = survey_.rows.BlockOf(first);
    const float most = survey_.signals.Most(block);
    const bool cued = OverlapsPeriod(block);
    // Copies, which the compiler may keep in registers.
    const Fuser fuser = survey_.fuser;
    const Standardizer standard = standard_;
    const SignScan* const scan = survey_.scan;
    const std::span<const Membership> membership = survey_.selection.membership;
    const std::span<const uint32_t> starts = survey_.vectors.starts();
    const std::span<const float> bm25 = survey_.words.bm25;
    const std::span<const Exactness> exact = survey_.exact;
    for (Row row = end; row-- > first;) {
      if (membership[row] == Membership::kOutside) continue;
      const bool is_literal = exact[row] != Exactness::kNone;
      std::optional<float> by_meaning;
      if (scan != nullptr && starts[row] != starts[row + 1]) {
        const Estimate estimate = EstimateOf(*scan, starts[row], starts[row + 1]);
        by_cosine_.Offer(row, estimate.cosine);
        by_meaning = standard(estimate.sum);
      } else if (bm25[row] == 0 && !is_literal) {
        continue;
      }
      if (bm25[row] >= std::max(by_words_.floor(), std::numeric_limits<float>::min()))
        by_words_.Offer(row, bm25[row]);
      const float score = OnItsOwn(fuser.Cast(bm25[row], by_meaning, exact[row]).Sum());
      if (score + most >= overall_.floor() || is_literal || cued) [[unlikely]]
        Consider(row, score, is_literal);
    }
  }

  void Consider(Row row, float score, bool is_literal) {
    score = survey_.signals.AddTo(score, row);
    overall_.Offer(row, score);
    if (is_literal) literal_.Offer(row, score);
    if (survey_.period && survey_.period->Contains(survey_.rows[row].time())) of_period_.Offer(row, score);
  }

  const Survey& survey_;
  const Standardizer standard_;
  BestRows overall_;
  BestRows of_period_;
  BestRows literal_;
  BestRows by_cosine_;
  BestRows by_words_;
};

}  // namespace

std::vector<Row> Shortlist(const Survey& survey, size_t depth) { return FirstPass(survey, depth).Run(); }

}  // namespace remora::search
