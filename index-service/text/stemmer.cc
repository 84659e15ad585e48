#include "index-service/text/stemmer.h"

#include <libstemmer.h>

#include <array>
#include <memory>

#include "common/utf8.h"

namespace remora::text {
namespace {

struct Language {
  char32_t first;  // The block of its script.
  char32_t last;
  const char* algorithm;
};

constexpr std::array<Language, 5> kLanguages = {{
    {'a', 0x024F, "english"},
    {0x0370, 0x03FF, "greek"},
    {0x0400, 0x04FF, "russian"},
    {0x0600, 0x06FF, "arabic"},
    {0x0900, 0x097F, "hindi"},
}};

struct StemmerDeleter {
  void operator()(sb_stemmer* stemmer) const { sb_stemmer_delete(stemmer); }
};

// Null if there is no algorithm for words that start with `initial`.
sb_stemmer* StemmerFor(char32_t initial) {
  // A stemmer holds its working buffer, so each thread has its own.
  thread_local std::array<std::unique_ptr<sb_stemmer, StemmerDeleter>, kLanguages.size()> stemmers;
  for (size_t i = 0; i < kLanguages.size(); ++i) {
    if (initial < kLanguages[i].first || initial > kLanguages[i].last) continue;
    if (!stemmers[i]) stemmers[i].reset(sb_stemmer_new(kLanguages[i].algorithm, "UTF_8"));
    return stemmers[i].get();
  }
  return nullptr;
}

}  // namespace

void Stem(std::string& word) {
  if (word.empty()) return;
  size_t position = 0;
  sb_stemmer* stemmer = StemmerFor(utf8::Next(word, position));
  if (stemmer == nullptr) return;
  const sb_symbol* stem = sb_stemmer_stem(stemmer, reinterpret_cast<const sb_symbol*>(word.data()),
                                          static_cast<int>(word.size()));
  if (stem != nullptr && sb_stemmer_length(stemmer) > 0) word.assign(stem, stem + sb_stemmer_length(stemmer));
}

}  // namespace remora::text
