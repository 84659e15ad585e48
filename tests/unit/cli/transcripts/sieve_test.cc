#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "cli/transcripts/paths.h"
#include "cli/transcripts/sieve.h"
#include "common/shell/outcome.h"

namespace remora::cli::capture {
namespace {

using Json = nlohmann::json;

class PiecewiseInput final : public Input {
 public:
  PiecewiseInput(std::string_view text, size_t piece_bytes) : rest_(text), piece_bytes_(piece_bytes) {}

  absl::StatusOr<std::string_view> Read() override {
    const std::string_view piece = rest_.substr(0, piece_bytes_);
    rest_.remove_prefix(piece.size());
    return piece;
  }

 private:
  std::string_view rest_;
  size_t piece_bytes_;
};

// Over the keys "a", "b" and "c", with the characters that could be taken for structure.
Json RandomValue(std::mt19937& random, int depth) {
  const size_t kind = depth == 4 ? random() % 2 : random() % 5;
  if (kind == 0) return random() % 2 == 0 ? Json(-1.5) : Json(true);
  if (kind == 1) {
    constexpr std::string_view kSymbols = "\\\\\"\"{}[],:\n x";
    std::string text(random() % 8, ' ');
    for (char& symbol : text) symbol = kSymbols[random() % kSymbols.size()];
    return text;
  }
  Json container = kind == 2 ? Json::array() : Json::object();
  for (size_t count = random() % 4; count > 0; --count) {
    const std::string key(1, "abc"[random() % 3]);
    (kind == 2 ? container.emplace_back() : container[key]) = RandomValue(random, depth + 1);
  }
  return container;
}

Json SelectSlowly(const Json& value, const Selection& selection) {
  if (!value.is_structured()) return value;
  Json kept = value.is_array() ? Json::array() : Json::object();
  for (const auto& [key, child] : value.items()) {
    if (value.is_array()) {
      if (!child.is_array()) kept.push_back(SelectSlowly(child, selection));
    } else if (const Selection* member = selection.Find(key)) {
      kept[key] = SelectSlowly(child, *member);
    }
  }
  return kept;
}

Sifted SiftText(std::string_view text, const Selection& selection, size_t piece_bytes) {
  PiecewiseInput input(text, piece_bytes);
  Scanner scanner(input, 0, false);
  return Sift(scanner, selection);
}

TEST(SieveTest, AgreesWithParsingEverythingWhereverThePiecesEnd) {
  const Selection selection = {"a.a.b", "a.c", "b"};
  std::mt19937 random(7);
  for (int round = 0; round < 500; ++round) {
    const Json value = {
        {"a", RandomValue(random, 0)}, {"b", RandomValue(random, 2)}, {"c", RandomValue(random, 0)}};
    const std::string text = value.dump(round % 2 == 0 ? -1 : 1);
    const Sifted sifted = SiftText(text, selection, 1 + random() % 9);
    ASSERT_TRUE(sifted.complete) << text;
    ASSERT_EQ(Json::parse(sifted.json), SelectSlowly(value, selection)) << text;
    ASSERT_FALSE(SiftText(text.substr(0, random() % text.size()), selection, 5).complete) << text;
  }
}

TEST(SieveTest, HoldsNeitherALongTextNorAnEndlessList) {
  const Sifted text = SiftText(R"({"a":")" + std::string(5 << 20, 'x') + R"(","b":1})", {"a", "b"}, 4096);
  EXPECT_EQ(text.json, R"({"a":null,"b":1})");
  EXPECT_EQ(text.long_texts, 1);

  const Sifted list = SiftText(Json{{"a", std::vector<int>(450'000)}}.dump(), {"a"}, 4096);
  EXPECT_TRUE(list.complete && list.too_large);
  EXPECT_LT(list.json.size(), 10);
}

// The whole lines within `bytes` of each end, as JSON spells them.
std::string EndsSlowly(const std::vector<std::string>& lines, size_t bytes) {
  const auto spelt = [](const std::string& text) { return Json(text).dump(-1, ' ', true).size() - 2; };
  std::string head;
  for (size_t i = 0, used = 0; (used += spelt(lines.at(i))) <= bytes; ++i) head += lines[i];
  std::string tail;
  // A line is known to be whole by the "\n" before it, and that by a byte before it that is no backslash.
  for (size_t i = lines.size() - 1, used = 0; (used += spelt(lines.at(i))) + 3 <= bytes; --i)
    tail.insert(0, lines[i]);
  return head + tail;
}

TEST(SieveTest, HoldsTheWholeLinesAtBothEndsOfAnOutput) {
  const std::array<std::string, 6> parts = {"\\", "\\n", "n", "\"", "\U0001F35E", "d\t\r\b\f\x1b\u00e9 "};
  std::mt19937 random(11);
  for (int round = 0; round < 60; ++round) {
    std::vector<std::string> lines(3000);
    std::string output;
    for (std::string& line : lines) {
      for (size_t count = random() % 12; count > 0; --count) line += parts.at(random() % parts.size());
      output += line += ".\n";
    }
    const size_t piece_bytes = 1 + random() % (round % 2 == 0 ? 9 : 50'000);
    const Sifted sifted = SiftText(Json{{"a", output}}.dump(-1, ' ', true), {"a~"}, piece_bytes);
    ASSERT_EQ(sifted.outputs.at(0), EndsSlowly(lines, shell::kOutputEndBytes)) << round;
  }
}

TEST(SieveTest, HoldsAShortOutputWholeAndNothingOfOneEndlessLine) {
  const auto sift = [](const std::string& text, const Selection& selection) {
    const Sifted sifted = SiftText(Json{{"a", text}}.dump(), selection, 4096);
    return sifted.outputs.empty() ? Json::parse(sifted.json)["a"].get<std::string>() : sifted.outputs.front();
  };
  const std::string most(2 * shell::kOutputEndBytes, 'x');
  EXPECT_EQ(sift(most, {"a~"}), most);
  EXPECT_EQ(sift(most + "x", {"a~"}), "");

  const Selection either = Selection{"a^Said"}.With("", {"a~"});
  EXPECT_EQ(sift("Said" + most, either), "Said" + most);
  EXPECT_EQ(sift("One\n" + most + "\nTwo", either), "One\nTwo");
}

TEST(SieveTest, MendsWhatIsMalformedInAnOutput) {
  const Sifted sifted = SiftText(R"({"a":"\ud83c \udf5e \q \u12 \/ )"
                                 "\xff\"}",
                                 {"a~"}, 3);
  EXPECT_EQ(sifted.json, R"({"a":{"~":0}})");
  EXPECT_EQ(sifted.outputs.at(0), "\uFFFD \uFFFD \uFFFDq \uFFFDu12 / \uFFFD");
}

TEST(SieveTest, OutputsNeverMakeARecordTooLarge) {
  const Json record = {{"a", std::vector(1000, std::string(30'000, 'x'))}, {"b", "kept"}};
  const Sifted sifted = SiftText(record.dump(), {"a~", "b"}, 1 << 17);
  ASSERT_FALSE(sifted.too_large);
  EXPECT_LT(sifted.outputs.size() * 30'000, 9 << 20);
  EXPECT_EQ(Json::parse(sifted.json)["b"], "kept");
}

TEST(GlobTest, OnlyAStarIsSpecial) {
  EXPECT_TRUE(MatchesGlob("*", ""));
  EXPECT_TRUE(MatchesGlob("a*b*c", "a/bb/c"));
  EXPECT_TRUE(MatchesGlob("[x]?*", "[x]?y"));
  EXPECT_FALSE(MatchesGlob("ab*bc", "abc"));
  EXPECT_FALSE(MatchesGlob("*a*a", "a"));
}

}  // namespace
}  // namespace remora::cli::capture
