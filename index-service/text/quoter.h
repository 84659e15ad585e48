#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "index-service/text/outline.h"

namespace remora::text {

// What chose the quoted parts.
enum class QuoteBasis : uint8_t {
  kWhole,    // Nothing had to be chosen.
  kBlocks,   // Meaning and words.
  kLexical,  // Words alone.
  kStart,    // Nothing matched.
};

std::string_view NameOf(QuoteBasis basis);

struct Quote {
  std::string content;       // The ranges' text, with " … " between them.
  std::vector<Span> ranges;  // In the text's order; no two touch.
  QuoteBasis basis = QuoteBasis::kWhole;
  std::optional<Span> cut_statement;  // One that was too long, and is quoted only in part.
};

// Finds the parts of one text that answer a query. Limits are in characters, and at least 1.
class Quoter {
 public:
  // A statement, or the best part of one that is too long.
  struct Piece {
    Span span;
    size_t block = 0;  // Its best one.
    bool partial = false;
    bool whole = false;  // The text fits even with the space at its ends, and so keeps that.
  };

  // `cosines` compare the query with each node. Any other number of them is ignored.
  Quoter(std::string text, std::string_view query, std::vector<float> cosines);

  // As many of the best statements as fit, or the whole text if it does.
  Quote Best(size_t limit) const;
  // One range: the best statement, and as much around it as fits.
  Quote Around(size_t limit) const;

  // For a caller with a budget of its own: a piece for each statement, best first, or the whole text as one
  // piece if it fits; and the quote that some of them make.
  std::vector<Piece> Pieces(size_t limit) const;
  Quote Join(std::span<const Piece> pieces) const;

  const Outline& outline() const { return outline_; }
  // What ranked the blocks; never kWhole.
  QuoteBasis basis() const { return basis_; }
  size_t best_block() const { return order_.front(); }
  std::optional<float> CosineOf(size_t block) const;

 private:
  Piece PieceAt(size_t block, size_t limit) const;
  // Widens `span` by whole `parts`, the better neighbour first, within `bounds` and `limit`.
  Span Widen(Span span, std::span<const Span> parts, Span bounds, size_t limit) const;
  // The best place that a block of `span` has in order_.
  size_t RankOf(Span span) const;

  Outline outline_;
  std::vector<float> cosines_;
  QuoteBasis basis_ = QuoteBasis::kStart;
  std::vector<size_t> order_;  // Blocks, best first.
  std::vector<size_t> ranks_;  // Each block's place in order_.
};

}  // namespace remora::text
