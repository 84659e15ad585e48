#include "index-service/text/stop_words.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_split.h>
#include <absl/strings/string_view.h>

namespace remora::text {
namespace {

constexpr absl::string_view kStopWords =
    // Determiners.
    "a an the this that these those each every any some all both either neither other another such no own "
    "same few many much more most "
    // Pronouns.
    "i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she "
    "her hers herself it its itself they them their theirs themselves anything something anyone someone "
    // Question words.
    "what which who whom whose when where why how whether "
    // Auxiliaries.
    "am is are was were be been being do does did doing have has had having can cannot could shall should "
    "will would might must "
    // Prepositions.
    "about above after against among at before below between by down during for from in into of off on onto "
    "out over through to under until up upon with within "
    // Conjunctions.
    "and as because but if nor or so than though although while "
    // Adverbs and courtesies.
    "again also ever here there just not now once only then too very yet please";

}  // namespace

bool IsStopWord(std::string_view word) {
  static const auto* const words =
      new absl::flat_hash_set<absl::string_view>(absl::StrSplit(kStopWords, ' '));
  return words->contains(absl::string_view(word.data(), word.size()));
}

}  // namespace remora::text
