#include "index-service/memory/reconstruct/sequence.h"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

#include "common/status.h"
#include "common/utf8.h"
#include "index-service/memory/recall/contents.h"

namespace remora::reconstruct {
namespace {

using text::Quoter;

constexpr size_t kExcerptChars = 500;
// In a mode, short heads go first only among this many items.
constexpr size_t kItemsQuotedWhole = 10;

// A piece of a head, with its place among the pieces of all heads.
struct Placed {
  enum class Tier : uint8_t { kBestAnswer, kWholeRecord, kRest };

  size_t item = 0;
  size_t rank = 0;  // Within its record.
  Quoter::Piece piece;
  Tier tier = Tier::kRest;
  double score = 0;
  std::optional<float> cosine;
};

double Reciprocal(size_t rank) { return 1 / (61 + static_cast<double>(rank)); }

// Equal cosines share a rank.
void ScoreCosines(std::vector<Placed>& pieces) {
  std::vector<float> cosines;
  for (const Placed& placed : pieces) {
    if (placed.cosine) cosines.push_back(*placed.cosine);
  }
  std::ranges::sort(cosines, std::greater());
  for (Placed& placed : pieces) {
    const auto place =
        placed.cosine ? std::ranges::lower_bound(cosines, *placed.cosine, std::greater()) : cosines.end();
    if (placed.tier == Placed::Tier::kRest)
      placed.score += Reciprocal(static_cast<size_t>(place - cosines.begin()));
  }
}

// The order in which a mode takes the heads. The best item's best pieces lead, or a few short records could
// crowd out a long one that answers the question.
std::vector<Placed> PlacePieces(std::span<const Quoter> heads, const Limits& limits) {
  std::vector<Placed> placed;
  for (size_t item = 0; item < heads.size(); ++item) {
    const std::vector<Quoter::Piece> pieces = heads[item].Pieces(limits.leading_chars);
    const bool whole = heads[item].outline().length() <= limits.leading_chars && item < kItemsQuotedWhole;
    size_t chars = 0;
    for (size_t rank = 0; rank < pieces.size(); ++rank) {
      chars += pieces[rank].span.size();
      Placed next{.item = item,
                  .rank = rank,
                  .piece = pieces[rank],
                  .cosine = heads[item].CosineOf(pieces[rank].block)};
      if (item == 0 && (rank == 0 || chars <= limits.later_chars)) {
        next.tier = Placed::Tier::kBestAnswer;
      } else if (whole) {
        next.tier = Placed::Tier::kWholeRecord;
      } else {
        next.score = Reciprocal(item) + Reciprocal(rank);
      }
      placed.push_back(next);
    }
  }
  ScoreCosines(placed);
  std::ranges::sort(placed, {}, [](const Placed& piece) {
    return std::tuple(piece.tier, -piece.score, piece.item, piece.rank);
  });
  return placed;
}

// Each Add function stops at the first step that the budget does not allow.
class Sequencer {
 public:
  Sequencer(std::span<const Draft> drafts, const Limits& limits, QuoterSource quoter_for)
      : drafts_(drafts), limits_(limits), quoter_for_(quoter_for), head_chars_(drafts.size()) {}

  absl::Status AddHeads() {
    for (size_t item = 0; item < drafts_.size() && !sequence_.cut; ++item) {
      ASSIGN_OR_RETURN(const Quoter quoter, quoter_for_(drafts_[item].rows.front()));
      Add(item, 0, quoter, quoter.Best(limits_.HeadChars(item)));
    }
    return absl::OkStatus();
  }

  absl::Status AddHeadsByPieces() {
    std::vector<Quoter> heads;
    for (const Draft& draft : drafts_) {
      ASSIGN_OR_RETURN(Quoter quoter, quoter_for_(draft.rows.front()));
      heads.push_back(std::move(quoter));
    }
    std::vector<std::vector<Quoter::Piece>> taken(heads.size());
    for (const Placed& next : PlacePieces(heads, limits_)) {
      if (sequence_.cut) break;
      taken[next.item].push_back(next.piece);
      Add(next.item, 0, heads[next.item], heads[next.item].Join(taken[next.item]));
    }
    return absl::OkStatus();
  }

  // Every item's first, then every item's second, and so on.
  absl::Status AddExcerpts() {
    for (size_t row = 1; std::cmp_less(row, limits_.max_evidence); ++row) {
      for (size_t item = 0; item < drafts_.size() && !sequence_.cut; ++item) {
        if (row >= drafts_[item].rows.size()) continue;
        ASSIGN_OR_RETURN(const Quoter quoter, quoter_for_(drafts_[item].rows[row]));
        Add(item, row, quoter, quoter.Around(kExcerptChars));
      }
    }
    return absl::OkStatus();
  }

  Sequence Finish() && { return std::move(sequence_); }

 private:
  void Add(size_t item, size_t row, const Quoter& quoter, text::Quote quote) {
    const auto chars = static_cast<int64_t>(utf8::Length(quote.content));
    spent_ += chars - (row == 0 ? std::exchange(head_chars_[item], chars) : 0);
    sequence_.cut = spent_ > limits_.budget.value;
    if (sequence_.cut) return;
    const Row& record = drafts_[item].rows[row];
    Quoted quoted{.ref = record.ref,
                  .quote = std::move(quote),
                  .whole_length = quoter.outline().length(),
                  .best_block = quoter.best_block(),
                  .blocks = quoter.outline().blocks().size()};
    if (quoted.quote.cut_statement) quoted.revision = memory::RevisionOf(record.body);
    sequence_.steps.push_back(
        {.item = item, .is_head = row == 0, .quoted = std::move(quoted), .spent = spent_});
  }

  const std::span<const Draft> drafts_;
  const Limits& limits_;
  const QuoterSource quoter_for_;
  std::vector<int64_t> head_chars_;
  int64_t spent_ = 0;
  Sequence sequence_;
};

}  // namespace

absl::StatusOr<Sequence> SequenceOf(std::span<const Draft> drafts, const Limits& limits,
                                    QuoterSource quoter_for) {
  Sequencer sequencer(drafts, limits, quoter_for);
  RETURN_IF_ERROR(limits.mode == Mode::kNone ? sequencer.AddHeads() : sequencer.AddHeadsByPieces());
  RETURN_IF_ERROR(sequencer.AddExcerpts());
  return std::move(sequencer).Finish();
}

std::vector<Item> Assemble(std::span<const Draft> drafts, std::span<const Step> steps) {
  std::map<size_t, Item> by_place;
  for (const Step& step : steps) {
    Item& item = by_place.try_emplace(step.item, drafts[step.item].item).first->second;
    (step.is_head ? item.head : item.excerpts.emplace_back()) = step.quoted;
  }
  std::vector<Item> items;
  items.reserve(by_place.size());
  for (auto& [place, item] : by_place) items.push_back(std::move(item));
  return items;
}

}  // namespace remora::reconstruct
