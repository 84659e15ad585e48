#pragma once

#include <string_view>
#include <vector>

namespace remora::text {

struct Token {
  // A word, words tied by punctuation ("src/net/retry.cc", "LH-4821", "C++"), or a run of an unspaced script.
  std::string_view text;
  bool unspaced = false;
};

// Cuts normalised text into tokens, which are views into it. English clitics ("'s", "'ll") and negated
// auxiliaries ("won't") are left out.
std::vector<Token> Tokens(std::string_view text);

// Cuts a word where its case says that a new one starts ("parseHTTPReply": parse, HTTP, Reply), or between
// its letters and its number ("qs688"). Letters and digits that alternate, as in a hash, stay together.
std::vector<std::string_view> WordParts(std::string_view word);

}  // namespace remora::text
