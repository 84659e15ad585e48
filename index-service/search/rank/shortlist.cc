#include "index-service/search/rank/shortlist.h"

#include <algorithm>
#include <array>
#include <limits>

#include "index-service/search/rank/chat_signals.h"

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

// The scan's estimates for a row's closest vector.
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

Standardizer StandardizerOfSums(const ShortlistInput& input) {
  const std::span<const uint32_t> starts = input.vectors.starts();
  Moments moments;
  for (const Row row : input.sample) moments.Add(EstimateOf(*input.scan, starts[row], starts[row + 1]).sum);
  return moments.Fit(1);
}

// Rows are screened in runs of this many. A run is short, because one long text in it, with its several
// vectors, makes the whole run take the scalar path.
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
    return StandaloneScore(fuser.Fuse(words, standard(sum), Exactness::kNone).Sum());
  };
  constexpr float kStride = 1024;
  return {score(0, 0), (score(kStride, 0) - score(0, 0)) / kStride,
          (score(0, kStride) - score(0, 0)) / kStride};
}

class FirstPass {
 public:
  FirstPass(const ShortlistInput& input, size_t depth)
      : input_(input),
        standard_(StandardizerOfSums(input)),
        linear_(Linearise(input.fuser, standard_)),
        overall_(depth, input.rows),
        of_period_(depth, input.rows),
        literal_(depth, input.rows),
        by_cosine_(depth, input.rows),
        by_words_(depth / 2, input.rows) {}

  // Newest first, as ties go to the newer row and the older ones are then refused at once.
  std::vector<Row> Run() {
    constexpr size_t kBlock = RowTable::kBlockRows;
    for (size_t end = input_.rows.size(); end > 0; end = (end - 1) / kBlock * kBlock)
      VisitBlock(static_cast<Row>((end - 1) / kBlock * kBlock), static_cast<Row>(end));
    std::vector<Row> rows;
    for (BestRows* best : {&overall_, &of_period_, &literal_, &by_cosine_, &by_words_}) best->MoveTo(rows);
    return rows;
  }

 private:
  bool OverlapsPeriod(const RowTable::Bounds& block) const {
    return input_.period && input_.period->start <= absl::FromUnixMicros(block.newest_micros) &&
           absl::FromUnixMicros(block.oldest_micros) < input_.period->end;
  }

  void VisitBlock(Row first, Row end) {
    const RowTable::Bounds& block = input_.rows.BlockOf(first);
    const float most = input_.signals.UpperBound(block);
    const bool cued = OverlapsPeriod(block);
    while (end > first) {
      const Row start = (end - 1) / kRun * kRun;
      if (!cued && end - start == kRun && HasOneVectorEach(start)) {
        const Flags flagged = Screen(start, most);
        if (flagged != Flags{}) [[unlikely]]
          VisitFlagged(start, flagged, most);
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
    const uint32_t* const starts = &input_.vectors.starts()[start];
    uint32_t others = 0;
    for (size_t i = 0; i < kRun; ++i) others |= starts[i + 1] - starts[i] - 1;
    return others == 0 && input_.scan != nullptr;
  }

  // Which rows of a run Visit might put on a list. These loops have no branch, so they compile to SIMD.
  Flags Screen(Row start, float most) const {
    constexpr float kRounding = 1e-3F;
    const SignScan& scan = *input_.scan;
    const size_t place = input_.vectors.starts()[start];
    const float* const bm25 = &input_.words.bm25[start];
    const Exactness* const exact = &input_.exact[start];
    const Membership* const membership = &input_.selection.membership[start];
    const float least_score = overall_.floor() - most - linear_.constant - kRounding;
    const float least_cosine = by_cosine_.floor() - kRounding;
    const float least_bm25 = LeastBm25();

    Flags flagged;
    for (size_t i = 0; i < kRun; ++i) {
      const float estimate =
          linear_.per_word * bm25[i] + linear_.per_sum * static_cast<float>(scan.Sum(place + i));
      const unsigned rises = static_cast<unsigned>(estimate >= least_score) |
                             static_cast<unsigned>(scan.Cosine(place + i) >= least_cosine) |
                             static_cast<unsigned>(bm25[i] >= least_bm25) |
                             static_cast<unsigned>(exact[i] != Exactness::kNone);
      flagged[i] = static_cast<uint8_t>(rises & static_cast<unsigned>(membership[i] != Membership::kOutside));
    }
    return flagged;
  }

  float LeastBm25() const { return std::max(by_words_.floor(), std::numeric_limits<float>::min()); }

  // Reads the row's facts only if `most`, the bound on its context signals, could bring it onto a list.
  void Visit(Row row, float most, bool cued) {
    if (!input_.selection.Contains(row)) return;
    const std::span<const uint32_t> starts = input_.vectors.starts();
    const float bm25 = input_.words.bm25[row];
    const bool is_literal = input_.exact[row] != Exactness::kNone;
    std::optional<float> by_meaning;
    if (input_.scan != nullptr && starts[row] != starts[row + 1]) {
      const Estimate estimate = EstimateOf(*input_.scan, starts[row], starts[row + 1]);
      by_cosine_.Offer(row, estimate.cosine);
      by_meaning = standard_(estimate.sum);
    } else if (bm25 == 0 && !is_literal) {
      return;
    }
    if (bm25 >= LeastBm25()) by_words_.Offer(row, bm25);
    const float score = StandaloneScore(input_.fuser.Fuse(bm25, by_meaning, input_.exact[row]).Sum());
    if (score + most >= overall_.floor() || is_literal || cued) [[unlikely]]
      Consider(row, score, is_literal);
  }

  void Consider(Row row, float score, bool is_literal) {
    score = input_.signals.AddTo(score, row);
    overall_.Offer(row, score);
    if (is_literal) literal_.Offer(row, score);
    if (input_.period && input_.period->Contains(input_.rows[row].time())) of_period_.Offer(row, score);
  }

  const ShortlistInput& input_;
  const Standardizer standard_;
  const LinearScore linear_;
  BestRows overall_;
  BestRows of_period_;
  BestRows literal_;
  BestRows by_cosine_;
  BestRows by_words_;
};

}  // namespace

std::vector<Row> Shortlist(const ShortlistInput& input, size_t depth) {
  return FirstPass(input, depth).Run();
}

}  // namespace remora::search
