// The index's parts, each alone: the fast paths against obvious versions, and each ranking signal.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "index-service/search/channels/meaning_channel.h"
#include "index-service/search/channels/standardizer.h"
#include "index-service/search/channels/word_channel.h"
#include "index-service/search/index/posting_list.h"
#include "index-service/search/rank/chat_signals.h"
#include "index-service/search/rank/fusion.h"
#include "index-service/search/rank/gate.h"
#include "index-service/search/rank/signals.h"

namespace remora::search {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Gt;

Selection All(const RowTable& rows) { return rows.Select({}, absl::UnixEpoch()); }

float Dot(const std::vector<float>& a, const std::vector<float>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0F);
}

// The unit vector along `vector - origin`.
std::vector<float> Direction(std::vector<float> vector, const std::vector<float>& origin = {}) {
  for (size_t i = 0; i < origin.size(); ++i) vector[i] -= origin[i];
  const float length = std::sqrt(Dot(vector, vector));
  for (float& value : vector) value /= length;
  return vector;
}

TEST(MeaningChannelTest, AgreesWithFloatArithmetic) {
  constexpr size_t kWidth = 100;
  constexpr size_t kRows = 2500;  // Several blocks and batches, and a sampled centroid.
  std::mt19937 random(2);
  const auto random_vector = [&] {
    std::vector<float> vector(kWidth);
    for (float& value : vector) value = std::normal_distribution(0.5F, 1.0F)(random);
    return Direction(vector);
  };
  RowTable rows;
  VectorIndex index;
  std::vector<std::vector<float>> vectors;
  std::vector<float> centroid(kWidth);
  for (size_t row = 0; row < kRows; ++row) {
    const std::span<const float> vector = vectors.emplace_back(random_vector());
    rows.Append({.ref = {.id = static_cast<int64_t>(row) * 4}}, 1, index.Append({&vector, 1}));
    for (size_t i = 0; i < kWidth; ++i) centroid[i] += vector[i] / kRows;
  }
  const std::vector<float> query = random_vector();
  const auto scores = MeaningChannel(query, index, rows, All(rows)).Score(All(rows).Rows());
  for (Row row = 0; row < kRows; ++row) {
    ASSERT_NEAR(scores[row]->cosine, Dot(query, vectors[row]), 0.004);
    ASSERT_NEAR(scores[row]->centred, Dot(Direction(query, centroid), Direction(vectors[row], centroid)),
                0.03);
  }
}

TEST(PostingListTest, ReturnsWhatWasAppended) {
  const std::vector<Posting> postings = {{0, 1},     {1, 2},      {64, 1},
                                         {128, 300}, {70'000, 1}, {kNoRow - 1, 70'000}};
  PostingList list;
  for (const Posting& posting : postings) list.Append(posting);
  std::vector<Posting> read;
  PostingList::ForEach(list.bytes(), kNoRow, [&](Posting posting) { read.push_back(posting); });
  EXPECT_EQ(read, postings);
}

TEST(WordChannelTest, FavoursRareTermsRepeatsAndShortRows) {
  WordIndex words;
  RowTable rows;
  for (int64_t id = 0;
       const char* text : {"fig plum", "fig fig", "fig plum plum plum", "kiwi plum", "fig kiwi", "plum"})
    rows.Append({.ref = {.id = ++id}}, words.Append(text), false);
  const Selection all = All(rows);
  const WordScores scores = ScoreWords(LookUpTerms("figs, fig and kiwi", words, all), words, all);
  EXPECT_GT(scores.bm25[3], scores.bm25[0]);
  EXPECT_GT(scores.bm25[1], scores.bm25[0]);
  EXPECT_GT(scores.bm25[0], scores.bm25[2]);
  EXPECT_FLOAT_EQ(scores.bm25[4], scores.bm25[0] + scores.bm25[3]);
  EXPECT_EQ(scores.bm25[5], 0);
  EXPECT_FLOAT_EQ(scores.coverage[4], 1);
  EXPECT_EQ(ScoreWords(LookUpTerms("fig lime", words, all), words, all).familiarity, 0.5);
}

TEST(WordChannelTest, ItsMomentsAreThoseOfEveryRowsScore) {
  WordIndex words;
  RowTable rows;
  for (int64_t id = 0; const char* text : {"fig plum", "fig fig kiwi", "lime", "kiwi plum plum", "pear"})
    rows.Append({.ref = {.id = ++id}}, words.Append(text), false);
  const WordScores scores = ScoreWords(LookUpTerms("fig kiwi plum", words, All(rows)), words, All(rows));
  Moments plain;
  for (const float score : scores.bm25) plain.Add(score);
  EXPECT_EQ(scores.moments.Fit(0.01F)(9), plain.Fit(0.01F)(9));
}

TEST(WordIndexTest, FreezingKeepsEveryPosting) {
  constexpr Row kRows = 40'000;  // With two terms of their own each, enough to freeze once.
  WordIndex words;
  RowTable rows;
  for (Row row = 0; row < kRows; ++row) {
    const std::string text = fmt::format("{} {} {}", row, kRows + row, row % 1000 == 0 ? "fig fig" : "");
    rows.Append({.ref = {.id = row}}, words.Append(text), false);
  }
  const Selection all = All(rows);
  std::vector<Posting> figs;
  for (Row row = 0; row < kRows; row += 1000) {
    figs.push_back({row, 2});
    EXPECT_THAT(words.Postings(std::to_string(row + 1), all), ElementsAre(Posting{row + 1, 1}));
  }
  EXPECT_EQ(words.Postings("fig", all), figs);
  EXPECT_FALSE(words.Find("fig").frozen.empty());
  EXPECT_FALSE(words.Find("fig").fresh.empty());
}

TEST(StandardizerTest, MeasuresInDeviationsAndStaysFiniteOnTies) {
  Moments spread;
  for (const float score : {-1.0F, 3.0F, -1.0F, 3.0F}) spread.Add(score);
  EXPECT_FLOAT_EQ(spread.Fit(0.1F)(5), 2);

  Moments tied;
  tied.Add(7);
  EXPECT_EQ(tied.Fit(0.1F)(7), 0);
  EXPECT_EQ(Moments().Fit(0.1F)(0), 0);
}

TEST(FusionTest, MeaningWeighsLessBesideAGoodWordMatchAndInAnUnreadScript) {
  EXPECT_LT(MeaningWeight(0, 1), 1);
  EXPECT_GT(MeaningWeight(0, 1), MeaningWeight(1, 1));
  EXPECT_GT(MeaningWeight(1, 1), MeaningWeight(0, 0));
  EXPECT_GT(MeaningWeight(1, 0), 0);
}

// The gate's verdict on rows that have these cosines and share no word with the query.
std::vector<uint8_t> Admitted(const std::vector<float>& cosines, Precision precision = Precision::kBalanced,
                              float min_similarity = 0.3F) {
  Evidence evidence{.rows_in_scope = cosines.size()};
  for (const float cosine : cosines) evidence.contenders.push_back({.meaning = Closeness{cosine, cosine}});
  Admit(evidence, precision, min_similarity);
  std::vector<uint8_t> admitted(cosines.size());
  std::ranges::transform(evidence.contenders, admitted.begin(), &Contender::admitted);
  return admitted;
}

TEST(GateTest, PrecisionMovesTheBar) {
  EXPECT_THAT(Admitted({0.1F}, Precision::kLenient), ElementsAre(0));
  EXPECT_THAT(Admitted({0.2F}, Precision::kLenient), ElementsAre(1));
  EXPECT_THAT(Admitted({0.2F}, Precision::kBalanced), ElementsAre(0));
  EXPECT_THAT(Admitted({0.35F}, Precision::kBalanced), ElementsAre(1));
  EXPECT_THAT(Admitted({0.35F}, Precision::kStrict), ElementsAre(0));
  EXPECT_THAT(Admitted({0.6F}, Precision::kStrict), ElementsAre(1));
}

TEST(GateTest, TheBarFollowsTheModel) {
  EXPECT_THAT(Admitted({0.7F}, Precision::kBalanced, 0.8F), ElementsAre(0));
  EXPECT_THAT(Admitted({0.82F, 0.7F}, Precision::kBalanced, 0.8F), ElementsAre(1, 0));
}

TEST(GateTest, TheBarRisesWithTheScope) {
  EXPECT_THAT(Admitted(std::vector(50, 0.28F)), Each(1));
  EXPECT_THAT(Admitted(std::vector(2000, 0.28F)), Each(0));
}

TEST(GateTest, AFaintMatchPassesBesideAFairOneButNotBesideACloseOne) {
  EXPECT_THAT(Admitted({0.35F, 0.2F, 0.05F}), ElementsAre(1, 1, 0));
  EXPECT_THAT(Admitted({0.9F, 0.2F, 0.35F}), ElementsAre(1, 0, 1));
}

TEST(SignalsTest, NeighboursShareAMatchAndAnAnswerMostOfAll) {
  std::vector<Turn> turns = {{}, {.fused = -2}, {.fused = 5}, {}, {}, {}};
  EXPECT_GT(NeighbourSignal(turns, 0), 0);
  EXPECT_GT(NeighbourSignal(turns, 1), NeighbourSignal(turns, 0));
  EXPECT_EQ(NeighbourSignal(turns, 2), 0);
  EXPECT_GT(NeighbourSignal(turns, 3), 0);
  EXPECT_GT(NeighbourSignal(turns, 4), 0);
  EXPECT_EQ(NeighbourSignal(turns, 5), 0);

  const float after_statement = NeighbourSignal(turns, 3);
  turns[2].asks = true;
  EXPECT_GT(NeighbourSignal(turns, 3), after_statement);
  EXPECT_LT(NeighbourSignal(turns, 3), turns[2].fused);
}

TEST(SignalsTest, AConversationSharesPartOfItsBestMatch) {
  EXPECT_GT(ConversationSignal(4), ConversationSignal(1));
  EXPECT_LT(ConversationSignal(4), 4);
}

TEST(SignalsTest, ADateMatchesWithinADay) {
  const text::Day day(std::chrono::year(2024) / 1 / 1);
  const std::vector<text::Period> named = text::NamedPeriods("on 1 January", absl::UnixEpoch());
  for (int offset = -2; offset <= 2; ++offset) {
    EXPECT_EQ(DateSignal(named, day + std::chrono::days(offset)) > 0, std::abs(offset) <= 1) << offset;
  }
}

TEST(SignalsTest, ASpeakerCountsWhenNamedAloneAndIsNoRole) {
  RowTable rows;
  for (int64_t id = 0; const char* speaker : {"Ines Prado", "Bo", "User", ""})
    rows.Append({.ref = {.id = ++id}, .speaker = speaker}, 1, false);
  const Selection all = All(rows);
  EXPECT_THAT(SpeakerSignals("what is ines's boat called", rows, all).by_origin, ElementsAre(Gt(0), 0, 0, 0));
  EXPECT_THAT(SpeakerSignals("where did Ines meet Bo", rows, all).by_origin, Each(0));
  EXPECT_THAT(SpeakerSignals("who owns the user table", rows, all).by_origin, Each(0));
}

TEST(SignalsTest, ARangeOfDaysBoundsEachOfThem) {
  const text::Day day(std::chrono::year(2024) / 1 / 10);
  const std::vector<text::Period> named = text::NamedPeriods("on 10 January", absl::UnixEpoch());
  using std::chrono::days;
  EXPECT_EQ(DateSignal(named, day - days(9), day - days(1)), DateSignal(named, day));
  EXPECT_EQ(DateSignal(named, day - days(900), day + days(900)), DateSignal(named, day));
  EXPECT_EQ(DateSignal(named, day + days(2), day + days(20)), 0);
}

TEST(SignalsTest, AStoryHasLengthAndATime) {
  EXPECT_EQ(StorySignal(40, {.tells_time = true}), 0);
  EXPECT_LT(StorySignal(40, {}), 0);
  EXPECT_LT(StorySignal(20, {.tells_time = true}), 0);
}

TEST(SignalsTest, ATimeCountsOnlyWhenAskedFor) {
  EXPECT_GT(WhenSignal(true, {.tells_time = true}), 0);
  EXPECT_EQ(WhenSignal(false, {.tells_time = true}), 0);
  EXPECT_EQ(WhenSignal(true, {}), 0);
}

TEST(SignalsTest, BrevityCostsButLengthEarnsNothing) {
  EXPECT_LT(LengthSignal(0), LengthSignal(5));
  EXPECT_LT(LengthSignal(5), 0);
  EXPECT_EQ(LengthSignal(30), 0);
  EXPECT_EQ(LengthSignal(3000), 0);
}

TEST(SourceMatchesTest, AWholeIdMustBeEqualAndAnyOtherFilterIsAPrefix) {
  EXPECT_TRUE(SourceMatches("IRC:4", "irc:4"));
  EXPECT_FALSE(SourceMatches("irc:4", "irc:42"));
  EXPECT_TRUE(SourceMatches("irc:", "IRC:42"));
  EXPECT_FALSE(SourceMatches("i%", "irc:42"));
  EXPECT_FALSE(SourceMatches("irc:森", "irc:森田"));
}

}  // namespace
}  // namespace remora::search
