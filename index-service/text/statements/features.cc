#include "index-service/text/statements/features.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/hash.h"
#include "index-service/text/statements/words.h"
#include "index-service/text/unicode.h"

namespace remora::text::statements {
namespace {

enum class Family : uint8_t {
  kBias,
  kWording,
  kCue,
  kOpeningCue,
  kCuePair,
  kWord,
  kWordPair,
  kFirstWord,
  kFirstWords,
  kLength,
  kQuestion,
  kQuestionCue,
  kLeadIn,
  kAfterReply,
  kAfterObjection,
  kCueBefore,
  kCueAfter,
};

// All weights are held down alike in training, so a family with a larger value is trusted more.
constexpr float kCueValue = 1;
constexpr float kCuePairValue = 0.5F;
constexpr float kWordValue = 0.5F;
constexpr float kNeighbourValue = 0.25F;
constexpr float kBiasValue = 3;
// Beyond this many words, each counts for less, so that a long sentence does not win by its length.
constexpr float kUsualWords = 10;

void Add(Features& features, float value, Family family, uint64_t first = 0, uint64_t second = 0) {
  auto hash = static_cast<uint64_t>(family) + 1;
  for (const uint64_t part : {first, second}) hash = (std::rotl(hash * 0x9E3779B97F4A7C15U, 29) ^ part);
  features.push_back({.id = static_cast<uint32_t>((hash * 0xBF58476D1CE4E5B9U) >> 40U), .value = value});
}

std::vector<uint64_t> NumbersOf(const Cues& cues) {
  std::vector<uint64_t> numbers;
  for (uint64_t number = 0; number < static_cast<uint64_t>(Cue::kCommon); ++number) {
    if (cues.Has(static_cast<Cue>(number))) numbers.push_back(number);
  }
  return numbers;
}

void AddEach(Features& features, float value, Family family, const Cues& cues) {
  for (const uint64_t cue : NumbersOf(cues)) Add(features, value, family, cue);
}

// "Stop doing" takes any verb in English, which no list of phrases can hold.
bool StopsAHabit(std::span<const std::string> words) {
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    const bool commands = i == 0 || words[i - 1] == "," || words[i - 1] == "please" || words[i - 1] == "you";
    if (commands && words[i] == "stop" && words[i + 1].ends_with("ing") && !words[i + 1].ends_with("thing"))
      return true;
  }
  return false;
}

// In most of the other languages an order puts its verb first: "Ändere niemals ...", "Ne modifie jamais ...".
bool CommandsAfterAVerb(std::span<const std::string> words) {
  if (words.size() < 4) return false;
  const size_t adverb = words[0] == "ne" || words[0] == "n" || words[0] == "non" ? 2 : 1;
  return FindCues(words.subspan(adverb)).opening.HasAny({Cue::kAlways, Cue::kNever});
}

bool IsMarked(const Cues& cues) {
  using enum Cue;
  if (cues.Has(kForNow) && !cues.Has(kHenceforth)) return false;
  if (cues.HasAny({kHenceforth, kWhenever, kCommanding, kConvention, kStop, kTold, kHabit, kNote, kWeDo}))
    return true;
  if (cues.HasAny({kAlways, kNever})) return !cues.Has(kLookalike);
  if (cues.HasAny({kPrefer, kDecided})) return !cues.Has(kOption);
  if (cues.Has(kIAm)) return cues.Has(kJob);
  if (cues.Has(kProject) && cues.HasAny({kWe, kUse, kDont, kEvery})) return true;
  return cues.Has(kDont) && cues.HasAny({kUse, kProviso, kConduct, kCraft, kEvery});
}

}  // namespace

std::vector<Reading> Read(std::string_view prompt, size_t limit) {
  std::vector<Reading> readings;
  for (const Sentence& sentence : SentencesOf(prompt, limit)) {
    std::vector<std::string> words = WordsOf(sentence.text);
    CuesFound found = FindCues(words);
    if (StopsAHabit(words)) found.all.Add(Cue::kStop);
    if (!found.english && CommandsAfterAVerb(words)) found.all.Add(Cue::kCommanding);
    if (found.all.Has(Cue::kLookalike)) {
      for (const Cue cue : {Cue::kCommanding, Cue::kWeDo, Cue::kIAm, Cue::kJob}) {
        found.all.Remove(cue);
        found.opening.Remove(cue);
      }
    }
    if (sentence.requested) found.all.Add(Cue::kNote);
    readings.push_back({.sentence = sentence,
                        .words = std::move(words),
                        .cues = found.all,
                        .opening = found.opening,
                        .english = found.english});
  }
  return readings;
}

Wording WordingOf(const Reading& reading) {
  using enum Cue;
  if (!IsMarked(reading.cues)) return Wording::kUnmarked;
  const bool is_explicit = reading.cues.HasAny({kCommanding, kHenceforth, kStop}) ||
                           reading.opening.HasAny({kTold, kDecided, kPrefer, kHabit, kIAm, kWeDo});
  return is_explicit ? Wording::kExplicit : Wording::kMarked;
}

Features OwnFeatures(const Reading& reading) {
  Features features;
  Add(features, kBiasValue, Family::kBias);
  // About two characters of Chinese or Japanese make a word.
  float length = 0;
  for (const std::string& word : reading.words) length += ClassAt(word, 0) == CharClass::kUnspaced ? 0.5F : 1;
  const float damping = std::sqrt(kUsualWords / std::max(length, kUsualWords));
  Add(features, kCueValue, Family::kLength, std::bit_width(static_cast<unsigned>(length)));

  Add(features, kCueValue, Family::kWording, static_cast<uint64_t>(WordingOf(reading)));
  AddEach(features, kCueValue * damping, Family::kCue, reading.cues);
  AddEach(features, kCuePairValue, Family::kOpeningCue, reading.opening);
  const std::vector<uint64_t> cues = NumbersOf(reading.cues);
  for (size_t i = 0; i < cues.size(); ++i) {
    for (size_t j = 0; j < i; ++j)
      Add(features, kCuePairValue * damping * damping, Family::kCuePair, cues[j], cues[i]);
  }
  if (reading.sentence.question) {
    Add(features, kCueValue, Family::kQuestion);
    AddEach(features, kCuePairValue, Family::kQuestionCue, reading.cues);
  }
  if (reading.sentence.text.ends_with(':')) Add(features, kCueValue, Family::kLeadIn);

  uint64_t previous = 0;
  for (size_t i = 0; i < reading.words.size(); ++i) {
    const uint64_t word = StableHash(reading.words[i]);
    Add(features, kWordValue * damping, Family::kWord, word);
    if (i > 0) Add(features, kWordValue * damping, Family::kWordPair, previous, word);
    if (i < 2) Add(features, kWordValue, i == 0 ? Family::kFirstWord : Family::kFirstWords, previous, word);
    previous = word;
  }
  return features;
}

Features FeaturesInExchange(std::span<const Reading> prompt, size_t index, bool after_reply) {
  Features features = OwnFeatures(prompt[index]);
  if (after_reply) Add(features, kNeighbourValue, Family::kAfterReply);
  if (index > 0) {
    AddEach(features, kNeighbourValue, Family::kCueBefore, prompt[index - 1].cues);
    if (prompt[0].cues.HasAny({Cue::kRejection, Cue::kTold, Cue::kWhyYou, Cue::kStop}))
      Add(features, kCuePairValue, Family::kAfterObjection);
  }
  if (index + 1 < prompt.size())
    AddEach(features, kNeighbourValue, Family::kCueAfter, prompt[index + 1].cues);
  return features;
}

}  // namespace remora::text::statements
