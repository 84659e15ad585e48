// Rows that a text singles out by a term which hardly any other has. Both functions return them ascending.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "index-service/search/channels/word_channel.h"

namespace remora::search {

// Those that hold an identifier, a path or an error code among `terms`, which at most `most` rows do.
std::vector<Row> RowsWithRareIdentifiers(std::span<const QueryTerm> terms, size_t most);

// Those that hold a rare term of `text` and much of the rest of it: less, if that term is an identifier.
std::vector<Row> RowsWithRareTerms(std::string_view text, const WordIndex& words, const Selection& selection);

}  // namespace remora::search
