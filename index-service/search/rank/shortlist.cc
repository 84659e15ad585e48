#include "index-service/search/rank/shortlist.h"

#include <algorithm>
#include <limits>

#include <array>
#include "index-service/search/rank/signals.h"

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

// Rows are screened in runs of this many. A run is short, because one long text in it, with its several
// vectors, sends all of it the slow way.
constexpr Row kRun = 16;
static_assert(RowTable::kBlockRows % kRun == 0);
using Flags = std::array<uint8_t, kRun>;

// With a vector and no literal, a score is linear in the two channels.
struct LinearScore {
  float constant = 0;
  float per_word = 0;
  float per_sum = 0;
};

LinearScore Linearise(const Fuser& fuser, const Standardizer& standard) {
  const auto score = [&](float words, float sum) {
    return OnItsOwn(fuser.Cast(words, standard(sum), Exactness::kNone).Sum());
  };
  constexpr float kStride = 1024;
  return {score(0, 0), (score(kStride, 0) - score(0, 0)) / kStride,
          (score(0, kStride) - score(0, 0)) / kStride};
}

class FirstPass {
 public:
  FirstPass(const Survey& survey, size_t depth)
      : survey_(survey),
        standard_(StandardOfSums(survey)),
        linear_(Linearise(survey.fuser, standard_)),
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

  void VisitBlock(Row first, Row end) {
    const RowTable::Bounds& block = survey_.rows.BlockOf(first);
    const float most = survey_.signals.Most(block);
    const bool cued = OverlapsPeriod(block);
    while (end > first) {
      const Row start = (end - 1) / kRun * kRun;
      if (!cued && end - start == kRun && HasOneVectorEach(start)) {
        const Flags hopeful = Screen(start, most);
        if (hopeful != Flags{}) [[unlikely]]
          VisitFlagged(start, hopeful, most);
      } else {
        for (Row row = end; row-- > start;) Visit(row, most, cued);
      }
      end = start;
    }
  }

  void VisitFlagged(Row start, const Flags& flags, float most) {
    for (Row i = kRun; i-- > 0;) {
      if (flags[i] != 0) Visit(start + i, most, /*cued=*/false);
    }
  }

  bool HasOneVectorEach(Row start) const {
    const uint32_t* const starts = &survey_.vectors.starts()[start];
    uint32_t others = 0;
    for (size_t i = 0; i < kRun; ++i) others |= starts[i + 1] - starts[i] - 1;
    return others == 0 && survey_.scan != nullptr;
  }

  // Which rows of a run Visit might put on a list. These loops have no branch, so they compile to SIMD.
  Flags Screen(Row start, float most) const {
    constexpr float kRounding = 1e-3F;
    const SignScan& scan = *survey_.scan;
    const size_t place = survey_.vectors.starts()[start];
    const float* const bm25 = &survey_.words.bm25[start];
    const Exactness* const exact = &survey_.exact[start];
    const Membership* const membership = &survey_.selection.membership[start];
    const float least_score = overall_.floor() - most - linear_.constant - kRounding;
    const float least_cosine = by_cosine_.floor() - kRounding;
    const float least_bm25 = LeastBm25();

    Flags hopeful;
    for (size_t i = 0; i < kRun; ++i) {
      const float estimate =
          linear_.per_word * bm25[i] + linear_.per_sum * static_cast<float>(scan.Sum(place + i));
      const unsigned rises = static_cast<unsigned>(estimate >= least_score) |
                             static_cast<unsigned>(scan.Cosine(place + i) >= least_cosine) |
                             static_cast<unsigned>(bm25[i] >= least_bm25) |
                             static_cast<unsigned>(exact[i] != Exactness::kNone);
      hopeful[i] = static_cast<uint8_t>(rises & static_cast<unsigned>(membership[i] != Membership::kOutside));
    }
    return hopeful;
  }

  float LeastBm25() const { return std::max(by_words_.floor(), std::numeric_limits<float>::min()); }

  // Reads the row's facts only if the `most` that they could add would bring it onto a list.
  void Visit(Row row, float most, bool cued) {
    if (!survey_.selection.Contains(row)) return;
    const std::span<const uint32_t> starts = survey_.vectors.starts();
    const float bm25 = survey_.words.bm25[row];
    const bool is_literal = survey_.exact[row] != Exactness::kNone;
    std::optional<float> by_meaning;
    if (survey_.scan != nullptr && starts[row] != starts[row + 1]) {
      const Estimate estimate = EstimateOf(*survey_.scan, starts[row], starts[row + 1]);
      by_cosine_.Offer(row, estimate.cosine);
      by_meaning = standard_(estimate.sum);
    } else if (bm25 == 0 && !is_literal) {
      return;
    }
    if (bm25 >= LeastBm25()) by_words_.Offer(row, bm25);
    const float score = OnItsOwn(survey_.fuser.Cast(bm25, by_meaning, survey_.exact[row]).Sum());
    if (score + most >= overall_.floor() || is_literal || cued) [[unlikely]]
      Consider(row, score, is_literal);
  }

  void Consider(Row row, float score, bool is_literal) {
    score = survey_.signals.AddTo(score, row);
    overall_.Offer(row, score);
    if (is_literal) literal_.Offer(row, score);
    if (survey_.period && survey_.period->Contains(survey_.rows[row].time())) of_period_.Offer(row, score);
  }

  const Survey& survey_;
  const Standardizer standard_;
  const LinearScore linear_;
  BestRows overall_;
  BestRows of_period_;
  BestRows literal_;
  BestRows by_cosine_;
  BestRows by_words_;
};

}  // namespace

std::vector<Row> Shortlist(const Survey& survey, size_t depth) { return FirstPass(survey, depth).Run(); }

}  // namespace remora::search
