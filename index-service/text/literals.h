// The parts of a query that are meant letter for letter, and how to recognise them in a record.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace remora::text {

// Whether a token looks like code or a reference rather than prose: "retry.cc", "LH-4821", "usePort", but
// not "well-known" or "3rd".
bool IsIdentifier(std::string_view token);

// The identifiers and the quoted phrases of `query`, normalised, without repeats.
std::vector<std::string> Literals(std::string_view query);

// The capitalised words of `query` that do not start a sentence, normalised.
std::vector<std::string> Names(std::string_view query);

// `query` without the space around it and the punctuation that ends a sentence, unless that is all it has.
std::string_view Bare(std::string_view query);

enum class Anchor : uint8_t {
  kAnywhere,
  kWordStart,  // "art" is in "artist" but not in "start".
  kWholeWord,
};

// Whether `text` holds `fragment`; both are folded. An anchor binds only where the fragment's edge is a
// letter or digit of a spaced script.
bool Contains(std::string_view text, std::string_view fragment, Anchor anchor);

}  // namespace remora::text
