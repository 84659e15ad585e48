// Made-up secrets are put together at run time, so that no scanner takes the tests for a leak.
#pragma once

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <initializer_list>
#include <string>

#include "index-service/text/secrets/secrets.h"

namespace remora::text::made_up {

inline std::string Cycle(std::string_view alphabet, size_t length) {
  std::string text;
  for (size_t i = 0; i < length; ++i) text += alphabet[i * 7 % alphabet.size()];
  return text;
}

inline std::string Noise(size_t length) { return Cycle("aB3dE5gH7jK9mN1pQ2sT4vW6yZ8", length); }
inline std::string Hex(size_t length) { return Cycle("a1b2c3d4e5f60", length); }
inline std::string Armour(const std::string& edge, const std::string& sort) {
  return "-----" + edge + " " + sort + "PRIVATE KEY-----";
}

inline std::string Cleaned(std::string text) {
  SecretCounts counts;
  RemoveSecrets(text, counts);
  return text;
}

// "§" stands for the secret in `frame`.
inline void ExpectRedacted(const std::string& frame, const std::string& secret, const std::string& kind) {
  std::string text = absl::StrReplaceAll(frame, {{"§", secret}});
  SecretCounts counts;
  RemoveSecrets(text, counts);
  EXPECT_EQ(text, absl::StrReplaceAll(frame, {{"§", "[redacted]"}}));
  EXPECT_THAT(counts, ::testing::ElementsAre(::testing::Pair(kind, 1))) << frame;
  EXPECT_EQ(Cleaned(text), text);
}

inline void ExpectKept(std::initializer_list<std::string> texts) {
  for (const std::string& text : texts) EXPECT_EQ(Cleaned(text), text);
}

}  // namespace remora::text::made_up
