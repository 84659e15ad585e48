#include "index-service/text/narration.h"

#include <re2/re2.h>

#include "common/utf8.h"
#include "index-service/text/patterns.h"
#include "index-service/text/prose.h"

namespace remora::text {

bool IsNarration(std::string_view reply) {
  constexpr size_t kLongestBytes = 400;
  constexpr size_t kLongestAside = 48;  // "You're right.", "The tests pass now."
  static const LazyRE2 announces = {
      R"((?i)^(?:[\pL' ]{1,24}[,:!—-] *)?(?:(?:now|next|first|then|so|and|ok) )*)"
      R"((?:let me|let['’]s|i['’]ll|i will|i(?:['’]m| am) (?:going to|now \w+ing)|i need to|)"
      R"(lass mich|ich werde|je vais|laissez-moi|voy a|déjame|vou|ora procedo|давайте|сейчас я)\s|)"
      R"(^(?:让我|我来|现在我|接下来)|(?:確認します|見てみます|みましょう)[。：]?$|[:：]$)"};
  if (reply.size() > kLongestBytes) return false;
  const Prose prose(reply);
  bool announced = false;
  size_t other_bytes = 0;
  for (const std::string_view sentence : prose.sentences()) {
    if (PartialMatch(utf8::Trim(sentence), announces)) {
      announced = true;
    } else {
      other_bytes += sentence.size();
    }
  }
  return announced && other_bytes <= kLongestAside;
}

}  // namespace remora::text
