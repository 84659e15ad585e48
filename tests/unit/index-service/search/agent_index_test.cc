#include "index-service/search/agent_index.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "tests/support/status_checks.h"
#include "tests/unit/index-service/search/index_fixture.h"

namespace remora::search {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::UnorderedElementsAre;

// The vector of every query about the subject.
const Vector& Subject() {
  static const Vector subject = {1, 0, 0, 0};
  return subject;
}

// A unit vector at this cosine from the subject. Those on different axes have nothing else in common.
Vector At(float cosine, size_t axis = 1) {
  Vector vector = {cosine, 0, 0, 0};
  vector[axis] = std::sqrt(1 - cosine * cosine);
  return vector;
}

TEST(AgentIndexTest, AnEmptyIndexAnswersNothing) {
  Store store;
  store.Remove({.id = 9});
  EXPECT_THAT(store.Ids({.text = "otter", .vector = Subject()}), IsEmpty());
}

TEST(AgentIndexTest, ALiteralMatchPassesInAStoreOfOneRowWhateverTheModelSays) {
  Store store;
  store.Add(
      {.text = "We asked Ingrid why OPS-4410 prints \"no space left\" so often", .vectors = {At(-0.2F)}});
  for (const char* query :
       {"so often", "any news on ops-4410 from the vendor?", "was it `space left` or a quota error"}) {
    ASSERT_OK_AND_ASSIGN(const Ranking ranking,
                         store.Search({.text = query, .vector = Subject(), .precision = Precision::kStrict}));
    ASSERT_THAT(ranking.hits, SizeIs(1)) << query;
    EXPECT_TRUE(ranking.hits[0].literal);
    EXPECT_TRUE(std::isfinite(ranking.hits[0].score));
    EXPECT_NEAR(ranking.hits[0].cosine.value(), -0.2, 0.01);
  }
  EXPECT_THAT(store.Ids({.text = "book a table for lunch with Ingrid", .vector = Subject()}), ElementsAre(1));
}

TEST(AgentIndexTest, AnUnrelatedQueryReturnsNothingThoughItSharesAWord) {
  Store store;
  store.Add({.text = "the otter pool needs a new filter", .vectors = {At(0.05F)}});
  EXPECT_THAT(store.Ids({.text = "resize the thread pool used for image decoding", .vector = Subject()}),
              IsEmpty());
}

TEST(AgentIndexTest, FindsByMeaningWithoutPadding) {
  Store store;
  store.Add({.text = "alpha", .vectors = {At(0.5F)}});
  store.Add({.text = "beta", .vectors = {At(0.8F, 2)}});
  store.Add({.text = "gamma", .vectors = {At(0.02F, 3)}});
  EXPECT_THAT(store.Ids({.text = "delta", .vector = Subject()}), ElementsAre(2, 1));
}

TEST(AgentIndexTest, ALongRecordIsMatchedByItsBestPassage) {
  Store store;
  store.Add({.text = "long", .vectors = {At(0), At(0.1F), At(0.9F), At(0)}});
  store.Add({.text = "short", .vectors = {At(0.6F, 2)}});
  EXPECT_THAT(store.Ids({.text = "delta", .vector = Subject()}), ElementsAre(1, 2));
}

TEST(AgentIndexTest, ARowAwaitingItsVectorIsFoundByWordsAndLaterByMeaning) {
  Store store;
  store.Add({.text = "unrelated", .vectors = {At(0)}});
  store.Add({.text = "otters eat at noon"});
  ASSERT_OK_AND_ASSIGN(const Ranking ranking,
                       store.Search({.text = "otter feeding hours", .vector = Subject()}));
  ASSERT_THAT(ranking.hits, SizeIs(1));
  EXPECT_FALSE(ranking.hits[0].cosine.has_value());
  EXPECT_EQ(ranking.rows_in_scope, 2);
  EXPECT_EQ(ranking.rows_without_vector, 1);

  store.Put({.id = 2}, {.text = "otters eat at noon", .vectors = {At(0.7F)}});
  EXPECT_THAT(store.Ids({.text = "lunch", .vector = Subject()}), ElementsAre(2));
}

TEST(AgentIndexTest, UnusableVectorsCountAsMissing) {
  Store store;
  for (const Vector& vector : {At(0.9F), Vector{1, 0}, Vector(4, 0), Vector(4, NAN)}) {
    store.Add({.text = "otter", .vectors = {vector}});
  }
  for (const Vector& vector : {Subject(), Vector{1}, Vector(4, 0), Vector(4, NAN)}) {
    ASSERT_OK_AND_ASSIGN(const Ranking ranking, store.Search({.text = "otter", .vector = vector}));
    EXPECT_EQ(ranking.rows_without_vector, 3);
    EXPECT_THAT(ranking.hits, SizeIs(4));
    for (const Hit& hit : ranking.hits) EXPECT_TRUE(std::isfinite(hit.score));
  }
}

TEST(AgentIndexTest, WithoutVectorsASharedWordOrPartOfOneIsEnough) {
  Store store;
  store.Add({.text = "invoices go through the scheduler"});
  store.Add({.text = "the kitchen is on the left"});
  EXPECT_THAT(store.Ids({.text = "why did we rework the invoice run?"}), ElementsAre(1));
  EXPECT_THAT(store.Ids({.text = "is the sched broken"}), ElementsAre(1));
  EXPECT_THAT(store.Ids({.text = "is the itch gone"}), IsEmpty());
  EXPECT_THAT(store.Ids({.text = "why did we rework the invoice run?", .precision = Precision::kStrict}),
              IsEmpty());
}

TEST(AgentIndexTest, AnAliasFindsRowsAndCostsTheOthersNothing) {
  Store store;
  store.Add({.text = "Mira leads the project"});
  store.Add({.text = "M. Tanaka is on leave"});
  store.Add({.text = "Tanaka Motors sells cars"});
  const std::vector<std::string> aliases = {"M. Tanaka", "Director of Engineering"};
  Query query{.text = "what mira leads", .precision = Precision::kStrict};
  EXPECT_THAT(store.Ids(query), ElementsAre(1));
  query.aliases = aliases;
  EXPECT_THAT(store.Ids(query), ElementsAre(1, 2));
}

TEST(AgentIndexTest, FindsFragmentsAsWritten) {
  const std::vector<std::pair<const char*, const char*>> texts_and_queries = {
      {"Load rose 9% overnight", "%"},
      {"Ported to F# last", "F#"},
      {"Built as C++ only", "c++?"},
      {"It won't link", "won't"},
      {"Pass --dry-run first", "what does --dry-run do"},
      {"Revert 7be01d94aa21 soon", "who made 7be01d94"},
      {"Set APP_SIGNING_KEY_PATH", "signing_key"},
      {"Call flush_write_queue", "where is flushWriteQueue"},
      {"庭に黒猫がいる", "猫"},
      {"请检查nginx日志文件", "日志"},
      {"Ｇｏ for ＣＩ", "Go CI"},
      {"Die Datenbankverbindung fehlt", "welche verbindung"},
  };
  Store store;
  store.proposes_everything = true;
  for (const auto& [text, query] : texts_and_queries) store.Add({.text = text});
  for (int64_t id = 0; const auto& [text, query] : texts_and_queries) {
    EXPECT_THAT(store.Ids({.text = query}), ElementsAre(++id)) << query;
  }
}

TEST(AgentIndexTest, AnIdentifierOutranksRowsThatAreCloserInMeaning) {
  Store store;
  for (int i = 0; i < 200; ++i) {
    store.Add(
        {.text = fmt::format("closed BUG-{:04}", i), .vectors = {At(static_cast<float>(i) / 250)}, .day = i});
  }
  EXPECT_THAT(store.Ids({.text = "what about BUG-0006?", .vector = Subject(), .limit = 1}), ElementsAre(7));
}

TEST(AgentIndexTest, TheExactChannelDoesBoundedWork) {
  Store store;
  for (int i = 0; i < 2000; ++i) store.Add({.text = i % 2 == 0 ? "disk at 90%" : "cache restarted"});
  EXPECT_THAT(store.Ids({.text = "was the disk restarted?"}), SizeIs(10));
  EXPECT_EQ(store.probes, 0);

  EXPECT_THAT(store.Ids({.text = "%"}), SizeIs(10));
  EXPECT_LT(store.reads, 200);
  EXPECT_THAT(store.Ids({.text = "%", .limit = 500}), SizeIs(500));

  std::string log;
  for (int i = 0; i < 300; ++i) log += fmt::format("frame{}x{}y ", i, i);
  store.probes = 0;
  EXPECT_THAT(store.Ids({.text = log}), IsEmpty());
  EXPECT_LT(store.probes, 20);
}

TEST(AgentIndexTest, AFailingFinderFailsTheSearch) {
  Store store;
  store.Add({.text = "see OPS-1"});
  store.outcome = Unavailable("the database is gone");
  EXPECT_ERROR(store.Search({.text = "OPS-1"}), kUnavailable, "gone");
}

TEST(AgentIndexTest, ScopeKeepsTheNamedValueAndTheGlobalPool) {
  Store store;
  store.Add({.text = "otter"});
  store.Add({.text = "otter", .project = "p", .source = "irc:1"});
  store.Add({.text = "otter", .project = "q", .channel = "x", .source = "irc:12"});
  store.Add({.text = "otter", .channel = "y"}, RecordKind::kEpisode);
  const auto ids = [&](const Scope& scope) { return store.Ids({.text = "otter", .scope = scope}); };
  EXPECT_THAT(ids({}), UnorderedElementsAre(1, 2, 3, 4));
  EXPECT_THAT(ids({.project = ""}), UnorderedElementsAre(1, 4));
  EXPECT_THAT(ids({.project = "p"}), UnorderedElementsAre(1, 2, 4));
  EXPECT_THAT(ids({.channel = "x"}), UnorderedElementsAre(1, 2, 3));
  EXPECT_THAT(ids({.source = "irc:"}), UnorderedElementsAre(2, 3));
  EXPECT_THAT(ids({.channel = "y", .source = "irc:1"}), UnorderedElementsAre(2, 4));
}

TEST(AgentIndexTest, TiesGoToTheNewerRowThenTheHigherId) {
  Store store;
  for (const int day : {5, 9, 5, 1}) store.Add({.text = "otter", .day = day});
  EXPECT_THAT(store.Ids({.text = "otter"}), ElementsAre(2, 3, 1, 4));
}

TEST(AgentIndexTest, ExclusionsComeBeforeTheLimitAndAreAskedNoFurther) {
  Store store;
  for (int i = 0; i < 100; ++i) store.Add({.text = "otter"});
  int asked = 0;
  const auto above_thirty = [&](RecordRef ref) {
    ++asked;
    return ref.id > 30;
  };
  EXPECT_THAT(store.Ids({.text = "otter", .limit = 2, .excluded = above_thirty}), ElementsAre(30, 29));
  EXPECT_EQ(asked, 72);
  EXPECT_THAT(store.Ids({.text = "otter", .limit = 0}), IsEmpty());
}

TEST(AgentIndexTest, OnlyANeighbourInTheSameConversationJoinsWithoutEvidence) {
  Store store;
  store.Add({.text = "Which region hosts billing?", .conversation = "a"});
  store.Add({.text = "Lunch is here.", .conversation = "b"});
  store.Add({.text = "Frankfurt, mostly.", .conversation = "a"});
  store.Add({.text = "Thanks a lot.", .conversation = "a"});
  EXPECT_THAT(store.Ids({.text = "billing region"}), ElementsAre(1, 3));
  EXPECT_THAT(store.Ids({.text = "billing region", .precision = Precision::kStrict}), ElementsAre(1));
}

TEST(AgentIndexTest, ContextReordersEqualMatches) {
  Store store;
  store.Add({.text = "patched kernel quickly", .speaker = "Ines", .day = 0});
  store.Add({.text = "patched kernel recently", .day = 10});
  store.Add({.text = "patched kernel twice", .day = 40});
  store.Add({.text = "patched kernel alone", .day = 100});
  store.Add({.text = "watered plants", .speaker = "Ines", .day = 40});
  const auto best = [&](const char* query) { return store.Ids({.text = query}).at(0); };
  EXPECT_EQ(best("what did Ines patch"), 1);
  EXPECT_EQ(best("when did we patch"), 2);
  EXPECT_EQ(best("what did we patch"), 4);
  EXPECT_THAT(store.Ids({.text = "what did we patch in February"}), ElementsAre(3, 4, 2, 1));
}

TEST(AgentIndexTest, AnUpdateOutranksTheFactThatMatchesBetter) {
  Store store;
  store.Add({.text = "Logs are kept for a week", .vectors = {At(0.9F)}, .day = 1});
  store.Add({.text = "Logs are now kept for a month", .vectors = {At(0.7F)}, .day = 2});
  store.Add({.text = "Logs are kept on tape instead, for a year", .vectors = {At(0.6F)}, .day = 3});
  store.Add({.text = "The lobby logs are now kept dry", .vectors = {At(0.3F, 2)}, .day = 4});
  EXPECT_THAT(store.Ids({.text = "how are logs kept", .vector = Subject()}), ElementsAre(3, 2, 1, 4));
  EXPECT_THAT(store.Ids({.text = "how were logs kept originally", .vector = Subject(), .limit = 1}),
              ElementsAre(1));
  EXPECT_THAT(store.Ids({.text = "logs are kept for a week", .vector = Subject(), .limit = 1}),
              ElementsAre(1));
}

TEST(AgentIndexTest, ANewerRowOfTheSameFormButAnotherSubjectIsNoUpdate) {
  Store store;
  store.Add({.text = "The mailer listens on a socket", .vectors = {At(0.9F)}, .day = 1});
  store.Add({.text = "The indexer listens on a socket", .vectors = {At(0.85F)}, .day = 2});
  EXPECT_THAT(store.Ids({.text = "mailer socket", .vector = Subject()}), ElementsAre(1, 2));
}

TEST(AgentIndexTest, AnUpdateIsJudgedOnTheModelsOwnScale) {
  Store store;
  store.Add({.text = "The mailer listens on a socket", .vectors = {At(0.99F)}, .day = 1});
  store.Add({.text = "The mailer also logs to a socket", .vectors = {At(0.95F, 2)}, .day = 2});
  EXPECT_THAT(store.Ids({.text = "mailer socket", .vector = Subject()}), ElementsAre(2, 1));
  EXPECT_THAT(store.Ids({.text = "mailer socket", .vector = Subject(), .model_similarity = 0.9F}),
              ElementsAre(1, 2));
}

TEST(AgentIndexTest, ARerankerReordersWhatItHasReadAndAdmitsNothing) {
  Store store;
  for (const Vector& vector : {At(0.7F), At(0.62F, 2), At(0.3F, 3), At(0, 3)})
    store.Add({.text = "note", .vectors = {vector}});
  Query query{.text = "question", .vector = Subject()};
  EXPECT_THAT(store.Ids(query), ElementsAre(1, 2, 3));
  const std::vector<Opinion> opinions = {
      {{.id = 1}, 1}, {{.id = 2}, 5}, {{.id = 3}, 1}, {{.id = 4}, 5}, {{.id = 99}, 9}};
  query.opinions = opinions;
  EXPECT_THAT(store.Ids(query), ElementsAre(2, 1, 3));
}

TEST(AgentIndexTest, WordsDecideInAScriptThatTheModelCannotRead) {
  Store store;
  store.Add({.text = "выдра", .vectors = {At(0.3F)}});
  store.Add({.text = "бобр", .vectors = {At(0.8F, 2)}});
  EXPECT_THAT(store.Ids({.text = "где живёт выдра", .vector = Subject(), .fluency = 1}), ElementsAre(2, 1));
  EXPECT_THAT(store.Ids({.text = "где живёт выдра", .vector = Subject(), .fluency = 0}), ElementsAre(1, 2));
}

TEST(AgentIndexTest, ChurnDoesNotGrowTheIndex) {
  Store store;
  size_t settled = 0;
  for (int i = 1; i <= 5000; ++i) {
    const std::string unique = fmt::format("name{}", i);
    store.Add({.text = "otter " + unique, .vectors = {At(0.5F)}, .source = unique, .conversation = unique});
    store.Remove({.id = i - 50});
    if (i <= 200) settled = std::max(settled, store.MemoryBytes());
  }
  EXPECT_LT(store.MemoryBytes(), settled * 3 / 2);
  for (int i = 4951; i <= 5000; ++i) store.Remove({.id = i});
  EXPECT_LT(store.MemoryBytes(), settled / 10);
}

// Seeded records and queries, from so few choices that they often match and tie.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  size_t Below(size_t bound) { return random_() % bound; }

  std::string Text() {
    std::string text;
    for (size_t n = 1 + Below(4); n > 0; --n) {
      text += Pick({"otter", "otters", "pool", "now", "when", "Ines", "why?", "OPS-7", "OPS-71",
                    "filter_size", "filt", "黒猫", "猫", "yesterday", "in January", "9%", "the"}) +
              " ";
    }
    return text;
  }

  Vector Direction() {
    Vector vector(6);
    for (float& value : vector) value = std::normal_distribution(0.1F, 0.4F)(random_);
    return vector;
  }

  Record AnyRecord() {
    Record record{.text = Text(),
                  .project = Pick({"", "p", "q"}),
                  .channel = Pick({"", "", "x"}),
                  .speaker = Pick({"", "Ines", "Bo"}),
                  .conversation = Pick({"", "a", "b", "c"}),
                  .day = static_cast<int>(Below(4)) * 20};
    for (size_t n = Below(3); n > 0; --n) record.vectors.push_back(Direction());
    return record;
  }

  RecordRef AnyRef(size_t ids) {
    return {static_cast<RecordKind>(Below(2)), static_cast<int64_t>(Below(ids))};
  }

 private:
  std::string Pick(std::initializer_list<const char*> choices) {
    return choices.begin()[Below(choices.size())];
  }

  std::mt19937 random_;
};

// Returns the number of hits compared.
size_t ExpectSameAnswers(Store& actual, Store& expected, const Scope& scope, Generator& generator) {
  size_t hits = 0;
  for (int i = 0; i < 12; ++i) {
    const Vector vector = i % 3 == 0 ? Vector() : generator.Direction();
    const Query query{.text = generator.Text(),
                      .vector = vector,
                      .scope = scope,
                      .limit = 25,
                      .precision = {static_cast<float>(generator.Below(3)) - 1}};
    const Ranking ranking = expected.Search(query).value();
    EXPECT_EQ(Describe(actual.Search(query).value()), Describe(ranking)) << query.text;
    hits += ranking.hits.size();
  }
  return hits;
}

TEST(AgentIndexPropertyTest, AnEditedIndexAnswersExactlyAsAFreshOne) {
  for (const size_t ids : {3, 40, 1500}) {  // The last is enough for the centroid to be sampled.
    Generator generator(ids);
    Store edited;
    size_t hits = 0;
    for (int round = 0; round < 4; ++round) {
      for (size_t edit = 0; edit < 2 * ids; ++edit) {
        const RecordRef ref = generator.AnyRef(ids);
        if (generator.Below(4) == 0) {
          edited.Remove(ref);
        } else {
          edited.Put(ref, generator.AnyRecord());
        }
      }
      Store fresh;
      for (const auto& [ref, record] : edited.records()) fresh.Put(ref, record);
      hits += ExpectSameAnswers(edited, fresh, round == 1 ? Scope{.project = "p"} : Scope{}, generator);
    }
    EXPECT_GT(hits, 20);
  }
}

TEST(AgentIndexPropertyTest, RowsOutOfScopeChangeNothing) {
  Generator generator(7);
  Store all;
  Store in_scope;
  for (int64_t id = 1; id <= 300; ++id) {
    const Record record = generator.AnyRecord();
    all.Put({.id = id}, record);
    if (record.project != "q" && record.channel != "x") in_scope.Put({.id = id}, record);
  }
  EXPECT_GT(ExpectSameAnswers(all, in_scope, {.project = "p", .channel = "y"}, generator), 100);
}

TEST(AgentIndexPropertyTest, AShorterAnswerIsTheStartOfALongerOne) {
  Generator generator(8);
  Store store;
  for (int i = 0; i < 100; ++i) store.Add(generator.AnyRecord());
  for (size_t limit = 1; limit < 30; ++limit) {
    const Vector vector = generator.Direction();
    const std::string text = generator.Text();
    std::vector<int64_t> longer = store.Ids({.text = text, .vector = vector, .limit = 100});
    longer.resize(std::min(longer.size(), limit));
    EXPECT_EQ(store.Ids({.text = text, .vector = vector, .limit = limit}), longer) << text;
  }
}

}  // namespace
}  // namespace remora::search
