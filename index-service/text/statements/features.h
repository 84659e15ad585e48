// What the classifier sees of a sentence. The trainer sees it through the same code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "index-service/text/statements/cues.h"
#include "index-service/text/statements/sentences.h"

namespace remora::text::statements {

struct Reading {
  Sentence sentence;
  std::vector<std::string> words;
  Cues cues;
  Cues opening;
  bool english = false;
};

// The first `limit` sentences of `prompt`, which must outlive them.
std::vector<Reading> Read(std::string_view prompt, size_t limit);

// How plainly a sentence's own words claim that it outlasts the task.
enum class Wording : uint8_t {
  kUnmarked,  // "Handlers return a status." Most such sentences are about the task at hand.
  kMarked,    // It has such words somewhere.
  kExplicit,  // It opens with them, or they have no other use: "Never ...", "from now on".
};

Wording WordingOf(const Reading& reading);

struct Feature {
  uint32_t id = 0;  // A hash of 24 bits.
  float value = 0;
};
using Features = std::vector<Feature>;

// Its cues, words and shape.
Features OwnFeatures(const Reading& reading);

// Those of `prompt[index]`, and what stands around it.
Features FeaturesInExchange(std::span<const Reading> prompt, size_t index, bool after_reply);

}  // namespace remora::text::statements
