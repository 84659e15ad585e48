// Classes of words that tell a lasting statement from a passing one, the same in every language.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

namespace remora::text::statements {

// The weights go by these numbers: run scripts/train after a change here or to a phrase.
enum class Cue : uint8_t {
  kAlways,
  kNever,
  kHenceforth,  // "from now on"
  kWhenever,
  kCommanding,  // "Always ..." or "never ..." where an order would have it.
  kLookalike,   // Has another cue's words without its sense: "always fails", "never mind".
  kEvery,
  kProject,     // "in this repo"
  kConvention,  // "policy", "forbidden"
  kWe,
  kWeDo,  // "we use"
  kDont,
  kStop,
  kNot,
  kMust,
  kShould,
  kInstead,
  kUse,
  kProviso,  // "without asking", "before you"
  kConduct,  // How the agent talks and behaves.
  kCraft,    // What conventions are usually about: commits, tests, comments.
  kTold,     // "I told you", "you keep"
  kWhyYou,
  kRejection,
  kFailure,
  kPrefer,
  kIAm,
  kJob,
  kHabit,  // "I mostly"
  kDecided,
  kLets,
  kNote,      // "keep in mind"
  kForNow,    // "this time"
  kNow,       // "now", "next"
  kPointing,  // "it", "that"
  kOption,    // "the second one"
  kHedge,
  kRequest,  // "can you"
  kTask,     // "Fix ..."
  kSymptom,
  kPast,
  kAsking,
  kApproval,
  kCommon,  // Says only which language it is.
};

class Cues {
 public:
  void Add(Cue cue) { bits_ |= Bit(cue); }
  void Remove(Cue cue) { bits_ &= ~Bit(cue); }
  bool Has(Cue cue) const { return (bits_ & Bit(cue)) != 0; }
  bool HasAny(std::initializer_list<Cue> cues) const;

 private:
  static uint64_t Bit(Cue cue) { return uint64_t{1} << static_cast<unsigned>(cue); }

  uint64_t bits_ = 0;
};

struct CuesFound {
  Cues all;
  Cues opening;  // Those that start at the first word.
  bool english = false;
};

// Of one sentence, as WordsOf gives it, in the language whose phrases cover most of it. Thread-safe.
CuesFound FindCues(std::span<const std::string> words);

}  // namespace remora::text::statements
