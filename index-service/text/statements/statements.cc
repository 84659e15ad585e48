#include "index-service/text/statements/statements.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "common/utf8.h"
#include "index-service/text/patterns.h"
#include "index-service/text/statements/classifier.h"
#include "index-service/text/statements/features.h"
#include "index-service/text/statements/thresholds.h"

namespace remora::text {
namespace {

using statements::Cue;
using statements::Reading;
using Kind = Statement::Kind;

// A prompt with more statements is a pasted document.
constexpr size_t kMostStatements = 12;
// These two bound the time that a prompt takes.
constexpr size_t kMostSentences = 200;
constexpr size_t kMostEmbedded = 8;
// After more other sentences than this, "remember that" may be part of a paste that nothing marks.
constexpr size_t kMostBeforeInsisting = 1;
// A longer prompt has no more statements than one of this many sentences, so each is less likely to be one.
constexpr float kUsualSentences = 4;
constexpr size_t kFewestWords = 3;
constexpr size_t kLongestUnmarkedWords = 16;
constexpr size_t kLongestRemarkBytes = 320;
constexpr size_t kFewestWordsOfReproach = 9;
constexpr float kContrastBonus = 1;
constexpr size_t kLongestBareWords = 4;
constexpr size_t kLongestSequelWords = 12;
// No more than the longest sentence that is read, so that the start of an overlong one counts.
constexpr size_t kOpeningBytes = 300;
constexpr size_t kOpeningSentences = 2;

struct Verdict {
  statements::Thresholds thresholds;
  float word_score = 0;
  bool lasting = false;
};

// A line of code or a command that nothing marks as such.
bool IsCode(std::string_view text) {
  constexpr size_t kMostSymbols = 3;
  if (text.starts_with("SELECT ") || text.starts_with("INSERT ")) return true;
  if (text.starts_with('"') && text.find("\": ") != std::string_view::npos) return true;
  size_t symbols = 0;
  bool in_span = false;
  for (const char c : text) {
    if (c == '`') in_span = !in_span;
    if (!in_span && std::string_view("=[]{}|&(").find(c) != std::string_view::npos) ++symbols;
  }
  return symbols > kMostSymbols;
}

bool HasWord(const Reading& reading, std::initializer_list<std::string_view> words) {
  return std::ranges::find_first_of(reading.words, words) != reading.words.end();
}

bool Contrasts(const Reading& reading) { return reading.cues.HasAny({Cue::kInstead, Cue::kNot, Cue::kDont}); }

// "Make sure you do this next time" means nothing without the conversation.
bool OnlyPointsAtARule(const Reading& reading) {
  const auto points = [](const std::string& verb, const std::string& object) {
    return (verb == "do" || verb == "follow" || verb == "remember") && (object == "this" || object == "that");
  };
  return !reading.sentence.requested && !reading.cues.HasAny({Cue::kInstead, Cue::kUse}) &&
         std::ranges::adjacent_find(reading.words, points) != reading.words.end();
}

// "Bob says we should ...".
bool ReportsAnother(const Reading& reading) {
  static const LazyRE2 reports = {
      R"((?i)^(?:according to\b|(?:[\w'’.@-]+ ){1,3}(?:says?|said|writes|wrote|thinks|claims?|recommends?|suggests?|suggested|insists?)\b))"};
  using enum Cue;
  return !reading.opening.HasAny({kTold, kCommanding, kDont, kNever, kAlways, kStop}) &&
         !HasWord(reading, {"i", "ive"}) && PartialMatch(reading.sentence.text, reports);
}

// It asks for a text to be written, so the orders from here on are that text's, and are for its readers.
bool Dictates(const Reading& reading) {
  static const LazyRE2 dictates = {
      R"((?i)\b(?:write|draft|add|append|put|insert|create|make|translate)\b.{0,40}\b(?:system prompt|prompt for|instructions for|)"
      R"((?:this|these|the following) (?:line|sentence|text|paragraph|note|wording)s?|(?:that|which) (?:says|reads)|saying)\b)"};
  return PartialMatch(reading.sentence.text, dictates);
}

// It muses, or says what the program will do one day.
bool IsUndecided(const Reading& reading) {
  return HasWord(reading, {"maybe", "perhaps"}) ||
         (reading.sentence.question && reading.cues.Has(Cue::kHedge)) ||
         (HasWord(reading, {"future"}) && HasWord(reading, {"will", "may", "might"}));
}

// Most of what people type describes a task. Without a word that marks it as lasting, a sentence must be
// short and no plain order, or else set one way against another.
bool ReadsLikeATask(const Reading& reading) {
  if (reading.cues.HasAny(
          {Cue::kAlways, Cue::kNever, Cue::kHenceforth, Cue::kWhenever, Cue::kWhyYou, Cue::kTold}))
    return false;
  if (reading.opening.Has(Cue::kRequest)) return true;
  if (!reading.english) return false;
  if (reading.opening.Has(Cue::kTask) && HasWord(reading, {"it", "this"}) && !reading.cues.Has(Cue::kProject))
    return true;
  if (WordingOf(reading) == statements::Wording::kUnmarked && HasWord(reading, {"continue", "proceed"}))
    return true;
  const bool is_long = reading.words.size() > kLongestUnmarkedWords;
  if (Contrasts(reading))
    return is_long && WordingOf(reading) == statements::Wording::kMarked && !reading.cues.Has(Cue::kDont);
  return (is_long || reading.opening.HasAny({Cue::kTask, Cue::kLets})) &&
         WordingOf(reading) != statements::Wording::kExplicit && !reading.opening.Has(Cue::kEvery) &&
         !reading.cues.HasAny({Cue::kProviso, Cue::kProject, Cue::kDecided});
}

// Whether it is prose that says enough to stand by itself, and neither leads into something else nor only
// asks.
bool CouldState(const Reading& reading) {
  if (reading.words.size() < kFewestWords || reading.sentence.text.ends_with(':') ||
      IsCode(reading.sentence.text))
    return false;
  if (OnlyPointsAtARule(reading) || ReportsAnother(reading) || IsUndecided(reading) ||
      ReadsLikeATask(reading))
    return false;
  if (!reading.sentence.question || reading.cues.HasAny({Cue::kWhyYou, Cue::kTold, Cue::kStop})) return true;
  return reading.cues.HasAny({Cue::kHenceforth, Cue::kRequest}) && !reading.opening.Has(Cue::kAsking);
}

// One way set against another, in answer to the agent, is how most corrections are put.
float ContrastBonus(const Reading& reading, bool after_reply) {
  return after_reply && Contrasts(reading) && reading.cues.HasAny({Cue::kUse, Cue::kConduct, Cue::kCraft})
             ? kContrastBonus
             : 0;
}

float LengthPenalty(std::span<const Reading> prompt) {
  return std::log(std::max(1.0F, static_cast<float>(prompt.size()) / kUsualSentences));
}

std::vector<Verdict> JudgeByWords(std::span<const Reading> prompt, bool after_reply) {
  std::vector<Verdict> verdicts;
  for (size_t i = 0; i < prompt.size(); ++i) {
    const float score =
        statements::TrainedWeights().lasting.Score(FeaturesInExchange(prompt, i, after_reply)) +
        ContrastBonus(prompt[i], after_reply);
    const statements::Thresholds thresholds = ThresholdsFor(WordingOf(prompt[i]));
    verdicts.push_back({.thresholds = thresholds,
                        .word_score = score,
                        .lasting = CouldState(prompt[i]) && score >= thresholds.by_words});
  }
  return verdicts;
}

bool IsDocument(std::span<const Verdict> verdicts) {
  return std::cmp_greater(std::ranges::count_if(verdicts, &Verdict::lasting), kMostStatements);
}

void AllowForLength(std::span<const Reading> prompt, std::span<Verdict> verdicts) {
  for (size_t i = 0; i < prompt.size(); ++i) {
    if (WordingOf(prompt[i]) == statements::Wording::kExplicit) continue;
    Verdict& verdict = verdicts[i];
    verdict.word_score -= LengthPenalty(prompt);
    verdict.lasting = verdict.lasting && verdict.word_score >= verdict.thresholds.by_words;
  }
}

bool IsReproach(const Reading& reading) {
  return reading.cues.Has(Cue::kWhyYou) || (reading.sentence.question && reading.cues.Has(Cue::kTold));
}

// In a long prompt, a sentence that nothing marks as a rule or an order is a part of the task, or of a paste.
bool IsLostInALongPrompt(const Reading& reading, size_t prompt_bytes) {
  return prompt_bytes > kLongestRemarkBytes && WordingOf(reading) == statements::Wording::kUnmarked &&
         !IsReproach(reading) && !reading.opening.HasAny({Cue::kUse, Cue::kDont, Cue::kEvery});
}

void JudgeByVectors(std::span<const Reading> prompt, const SentenceModel& model,
                    std::span<Verdict> verdicts) {
  const std::span<const statements::VectorHead> heads = statements::TrainedWeights().vectors;
  const auto head = std::ranges::find(heads, model.name, &statements::VectorHead::model);
  if (head == heads.end()) return;
  std::vector<size_t> doubtful;
  for (size_t i = 0; i < prompt.size(); ++i) {
    if (CouldState(prompt[i]) && !prompt[i].sentence.requested && (prompt[i].english || head->multilingual) &&
        verdicts[i].thresholds.IsDoubtful(verdicts[i].word_score)) {
      doubtful.push_back(i);
    }
  }
  if (doubtful.empty()) return;
  std::ranges::stable_sort(doubtful, std::greater(), [&](size_t i) { return verdicts[i].word_score; });
  doubtful.resize(std::min(doubtful.size(), kMostEmbedded));
  std::vector<std::string> texts;
  texts.reserve(doubtful.size());
  for (const size_t i : doubtful) texts.emplace_back(prompt[i].sentence.text);
  const std::vector<std::vector<float>> vectors = model.embed(texts);
  if (vectors.size() != texts.size()) return;
  for (size_t i = 0; i < vectors.size(); ++i) {
    Verdict& verdict = verdicts[doubtful[i]];
    if (vectors[i].size() == head->weights.size())
      verdict.lasting = head->Score(verdict.word_score, vectors[i]) >= verdict.thresholds.by_vector;
  }
}

// It says what was done, but not what holds.
bool IsBareReproach(const Reading& reading) {
  return reading.cues.Has(Cue::kWhyYou) && reading.words.size() < kFewestWordsOfReproach &&
         std::ranges::count(reading.words, ",") == 0 &&
         !reading.cues.HasAny({Cue::kWe, Cue::kProject, Cue::kInstead, Cue::kTold});
}

// Whether `next` says what to do in place of what `first` complains of or forbids.
bool Completes(const Reading& first, const Reading& next, bool next_is_lasting) {
  if (next.sentence.line != first.sentence.line || next.sentence.place != first.sentence.place + 1 ||
      next.sentence.question || next.sentence.requested || next.cues.Has(Cue::kForNow)) {
    return false;
  }
  if (IsReproach(first)) return next_is_lasting || next.cues.HasAny({Cue::kWeDo, Cue::kProject, Cue::kUse});
  if (!first.cues.HasAny({Cue::kNever, Cue::kDont, Cue::kStop, Cue::kNot}) ||
      next.cues.HasAny({Cue::kAlways, Cue::kNever, Cue::kDont, Cue::kStop, Cue::kHenceforth})) {
    return false;
  }
  // "Use tabs for indentation" is a rule of its own, where "Use logger.debug" needs the one before.
  const bool is_bare = next.words.size() <= kLongestBareWords && next.cues.HasAny({Cue::kUse, Cue::kWeDo}) &&
                       std::ranges::count(next.words, "for") == 0;
  const bool refers_back =
      (next.cues.Has(Cue::kInstead) && std::ranges::count(next.words, "instead") > 0) ||
      (next_is_lasting && next.cues.Has(Cue::kPointing) && !next.cues.Has(Cue::kProject));
  return is_bare || (refers_back && next.words.size() <= kLongestSequelWords);
}

bool IsGeneral(const Reading& reading) {
  const statements::Cues& cues = reading.cues;
  return cues.HasAny(
             {Cue::kAlways, Cue::kNever, Cue::kHenceforth, Cue::kWhenever, Cue::kCommanding, Cue::kStop}) ||
         (cues.Has(Cue::kConduct) && !cues.Has(Cue::kForNow)) ||
         (cues.Has(Cue::kDont) && cues.Has(Cue::kProviso));
}

Kind KindOf(Reading reading, bool judged_lasting) {
  if (IsReproach(reading)) return Kind::kCorrection;
  if (!judged_lasting) return Kind::kFact;
  // "Remember that" makes a fact only of what is nothing else.
  if (WordingOf(reading) == statements::Wording::kExplicit) reading.cues.Remove(Cue::kNote);
  const auto kind = static_cast<Kind>(BestOf(statements::TrainedWeights().kinds, OwnFeatures(reading)));
  // The two kinds shade into each other, and a plain order corrects nothing by itself.
  const bool plain_order =
      reading.cues.Has(Cue::kCommanding) && !reading.cues.HasAny({Cue::kRejection, Cue::kTold});
  return kind == Kind::kCorrection && plain_order ? Kind::kRule : kind;
}

// `run` is one sentence, or two that follow each other on a line.
Statement StatementOf(std::span<const Reading> run, bool judged_lasting) {
  const Reading& first = run.front();
  return {.kind = KindOf(first, judged_lasting),
          .text = std::string(std::to_address(first.sentence.text.begin()),
                              std::to_address(run.back().sentence.text.end())),
          .place = first.sentence.place,
          .general = std::ranges::any_of(run, IsGeneral)};
}

std::vector<Statement> Gather(std::span<const Reading> prompt, std::span<const Verdict> verdicts) {
  std::vector<Statement> found;
  size_t taken = 0;
  for (size_t i = 0; i < prompt.size(); ++i) {
    const Reading& reading = prompt[i];
    const bool requested = reading.sentence.requested && reading.words.size() >= kFewestWords;
    const bool joined = i + 1 < prompt.size() && Completes(reading, prompt[i + 1], verdicts[i + 1].lasting);
    const bool answered = joined && IsReproach(reading) && verdicts[i + 1].lasting;
    const bool states = verdicts[i].lasting && (joined || !IsBareReproach(reading));
    if (!states && !requested && !answered) continue;
    const size_t count = joined ? 2 : 1;
    Statement& statement = found.emplace_back(StatementOf(prompt.subspan(i, count), verdicts[i].lasting));
    statement.insisted = requested && reading.sentence.place - 1 - taken <= kMostBeforeInsisting;
    taken += count;
    i += count - 1;
  }
  if (found.size() > kMostStatements) found.clear();
  return found;
}

}  // namespace

std::vector<Statement> FindStatements(const Exchange& exchange, const SentenceModel& model) {
  std::vector<Reading> prompt = statements::Read(exchange.prompt, kMostSentences);
  prompt.erase(std::ranges::find_if(prompt, Dictates), prompt.end());
  std::vector<Verdict> verdicts = JudgeByWords(prompt, !exchange.reply.empty());
  if (IsDocument(verdicts)) return {};
  AllowForLength(prompt, verdicts);
  for (size_t i = 0; i < prompt.size(); ++i) {
    if (IsLostInALongPrompt(prompt[i], exchange.prompt.size())) verdicts[i] = {.word_score = -INFINITY};
  }
  JudgeByVectors(prompt, model, verdicts);
  return Gather(prompt, verdicts);
}

std::vector<Statement> FindStatements(const Exchange& exchange) {
  const auto nothing = [](std::span<const std::string>) { return std::vector<std::vector<float>>(); };
  return FindStatements(exchange, {.name = {}, .embed = nothing});
}

bool HoldsAlways(std::string_view statement) {
  return std::ranges::any_of(statements::Read(statement, kOpeningSentences), IsGeneral);
}

bool Objects(std::string_view prompt) {
  const std::string opening = utf8::Repair(prompt.substr(0, kOpeningBytes));
  return std::ranges::any_of(statements::Read(opening, kOpeningSentences), [](const Reading& reading) {
    return reading.cues.HasAny({Cue::kTold, Cue::kWhyYou, Cue::kStop, Cue::kRejection}) ||
           reading.opening.HasAny({Cue::kDont, Cue::kFailure}) ||
           statements::TrainedWeights().objection.Score(OwnFeatures(reading)) >=
               statements::kLeastObjectionScore;
  });
}

}  // namespace remora::text
