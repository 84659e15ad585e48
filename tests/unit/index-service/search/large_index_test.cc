// Indexes that are large enough to be shortlisted, against the search that scores every row, and their
// archives.
#include <absl/time/clock.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "index-service/search/index/archive.h"
#include "index-service/search/searcher.h"
#include "tests/support/status_checks.h"
#include "tests/unit/index-service/search/index_fixture.h"

namespace remora::search {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::SizeIs;

constexpr int64_t kRows = 4 * kLargestExhaustiveScope;

// Texts of common and rare words, whose vectors are the sums of their words' and all lean one way.
class Language {
 public:
  explicit Language(unsigned seed) : random_(seed), words_(kWords + 1, Vector(kWidth)) {
    std::normal_distribution<float> normal;
    for (Vector& word : words_) std::ranges::generate(word, [&] { return normal(random_); });
  }

  size_t Below(size_t bound) { return random_() % bound; }

  Record Sentence(size_t length) {
    Record record;
    Vector sum = words_.back();
    for (float& value : sum) value *= std::sqrt(static_cast<float>(length));
    while (length-- > 0) {
      const size_t word = Below(1 + Below(kWords));
      record.text +=
          fmt::format("q{}{} ", static_cast<char>('a' + word / 26), static_cast<char>('a' + word % 26));
      for (size_t i = 0; i < kWidth; ++i) sum[i] += words_[word][i];
    }
    record.vectors = {sum};
    return record;
  }

  // Notes and turns of two projects, in order of time; some long, and some still without a vector.
  Record AnyRecord(int64_t id) {
    Record record = Sentence(3 + Below(8));
    record.project = Below(4) == 0 ? "small" : "large";
    record.day = static_cast<int>(id / 50);
    if (id % 3 != 0) {
      record.conversation = fmt::format("talk {}", id / 40);
      record.speaker = id % 2 == 0 ? "Ines" : "Bo";
      record.traits.tier = Below(2) == 0 ? Tier::kTurn : Tier::kCurated;
    }
    if (Below(20) == 0) record.vectors.push_back(Sentence(4).vectors.front());
    if (Below(50) == 0) record.vectors.clear();
    return record;
  }

 private:
  static constexpr size_t kWords = 600;
  static constexpr size_t kWidth = 256;

  std::mt19937 random_;
  std::vector<Vector> words_;
};

class LargeIndexTest : public ::testing::Test {
 protected:
  LargeIndexTest() {
    for (int64_t id = 1; id <= kRows; ++id) store_.Add(language_.AnyRecord(id));
  }

  // The share of the exhaustive search's hits that the shortlisted one has too.
  double Agreement(Query query, std::string_view suffix = "", bool with_vector = true) {
    size_t expected = 0;
    size_t found = 0;
    for (int i = 0; i < 25; ++i) {
      const Record asked = language_.Sentence(4);
      query.text = asked.text + std::string(suffix);
      if (with_vector) query.vector = asked.vectors.front();
      query.exhaustive = false;
      const std::vector<int64_t> fast = store_.Ids(query);
      query.exhaustive = true;
      for (const int64_t id : store_.Ids(query)) {
        ++expected;
        found += std::ranges::count(fast, id);
      }
    }
    EXPECT_GT(expected, 50);
    return static_cast<double>(found) / static_cast<double>(expected);
  }

  void Churn() {
    for (int edit = 0; edit < kRows / 3; ++edit) {
      const RecordRef ref{.id = 1 + static_cast<int64_t>(language_.Below(kRows))};
      if (edit % 4 == 0) {
        store_.Remove(ref);
      } else {
        Record record = language_.AnyRecord(ref.id);
        if (edit % 9 == 0)
          record.traits.validity = {.superseded = absl::UnixEpoch(), .successor = ref.id + 1};
        store_.Put(ref, record);
      }
      if (edit % 500 == 0) store_.index().Settle();
    }
  }

  void ExpectSameAnswersAs(Store& other) {
    for (int i = 0; i < 10; ++i) {
      const Record asked = language_.Sentence(4);
      const Query query{
          .text = asked.text, .vector = asked.vectors.front(), .limit = 100, .now = absl::Now()};
      const Ranking ranking = store_.Search(query).value();
      EXPECT_THAT(ranking.hits, SizeIs(100));
      EXPECT_EQ(Describe(other.Search(query).value()), Describe(ranking));
    }
  }

  Language language_{11};
  Store store_;
};

TEST_F(LargeIndexTest, TheShortlistHoldsWhatScoringEveryRowFinds) {
  EXPECT_GE(Agreement({}), 0.98);
  EXPECT_GE(Agreement({.scope = {.project = "large"}}), 0.98);
  EXPECT_GE(Agreement({.precision = Precision::kStrict}), 0.98);
  EXPECT_GE(Agreement({}, "", false), 0.98);
  EXPECT_GE(Agreement({.fusion = Fusion::kCascade}), 0.98);
  EXPECT_GE(Agreement({.fusion = Fusion::kReciprocalRank}), 0.95);
}

TEST_F(LargeIndexTest, TheShortlistKnowsOfSpeakersDatesAndPeriods) {
  EXPECT_GE(Agreement({}, "says Ines"), 0.98);
  EXPECT_GE(Agreement({}, "on 3 March 1970"), 0.98);
  const absl::Time start = absl::UnixEpoch() + absl::Hours(24 * 20);
  EXPECT_GE(Agreement({.period = Interval{start, start + absl::Hours(48)}}), 0.95);
}

TEST_F(LargeIndexTest, TheClosestVectorsAreThoseOfAFloatScan) {
  const auto cosine = [](const Vector& a, const Vector& b) {
    const auto dot = [](const Vector& x, const Vector& y) {
      return std::inner_product(x.begin(), x.end(), y.begin(), 0.0F);
    };
    return dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
  };
  size_t found = 0;
  for (int i = 0; i < 5; ++i) {
    const Vector asked = language_.Sentence(4).vectors.front();
    std::vector<std::pair<float, RecordRef>> exact;
    for (const auto& [ref, record] : store_.records()) {
      exact.emplace_back(-1, ref);
      for (const Vector& vector : record.vectors)
        exact.back().first = std::max(exact.back().first, cosine(asked, vector));
    }
    std::ranges::partial_sort(exact, exact.begin() + 10, std::greater());
    ASSERT_OK_AND_ASSIGN(Ranking ranking, store_.Search({.text = "the", .vector = asked, .explain = true}));
    for (const auto& [score, ref] : std::span(exact).first(10))
      found += std::ranges::count(ranking.explanation.arms["meaning"], ref, &Explanation::Scored::ref);
  }
  EXPECT_GE(found, 48);
}

TEST_F(LargeIndexTest, ALiteralMatchIsFoundHoweverFarItsVector) {
  Record far = language_.Sentence(4);
  const Vector asked = far.vectors.front();
  for (float& value : far.vectors.front()) value = -value;
  far.text = "ask Ingrid";
  const int64_t id = store_.Add(far);
  EXPECT_THAT(store_.Ids({.text = "a table for lunch with Ingrid", .vector = asked, .min_similarity = 0.98F}),
              ElementsAre(id));
}

TEST_F(LargeIndexTest, ExcludingTheWholeShortlistReachesBeyondIt) {
  const Record asked = language_.Sentence(4);
  Query query{.text = asked.text, .vector = asked.vectors.front(), .limit = 3000};
  const std::vector<int64_t> all = store_.Ids(query);
  ASSERT_THAT(all, SizeIs(3000));
  query.limit = 1;
  query.excluded = [&](RecordRef ref) { return std::ranges::find(all, ref.id) < all.end() - 1; };
  EXPECT_THAT(store_.Ids(query), ElementsAre(all.back()));
}

TEST_F(LargeIndexTest, ASupersededMatchBringsItsSuccessorFromOutsideTheShortlist) {
  Record old = language_.Sentence(9);
  old.traits.validity = {.superseded = absl::UnixEpoch(), .successor = kRows + 2};
  store_.Add(old);
  const int64_t successor = store_.Add(language_.Sentence(3));
  EXPECT_THAT(store_.Ids({.text = old.text, .vector = old.vectors.front(), .now = absl::Now()}),
              Contains(successor));
}

TEST_F(LargeIndexTest, AnEditedOneAnswersExactlyAsAFreshOne) {
  Churn();
  Store fresh;
  for (const auto& [ref, record] : store_.records()) fresh.Put(ref, record);
  ExpectSameAnswersAs(fresh);
}

TEST_F(LargeIndexTest, OneThatWasReadBackAnswersExactlyAsBeforeAndGoesOnChanging) {
  Churn();
  Store copy = store_;
  std::optional<AgentIndex> read = FromArchive(ArchiveOf(store_.index()));
  ASSERT_TRUE(read);
  copy.index() = *std::move(read);
  ExpectSameAnswersAs(copy);
  for (int64_t id = kRows / 2; id < kRows + 100; ++id) {
    const Record record = language_.AnyRecord(id);
    for (Store* store : {&store_, &copy}) store->Put({.id = id}, record);
  }
  ExpectSameAnswersAs(copy);
}

class ArchiveTest : public ::testing::Test {
 protected:
  ArchiveTest() {
    for (int64_t id = 1; id <= 12; ++id) {
      Record record = language_.AnyRecord(id);
      record.traits.tags = {"tag"};
      if (id == 3) record.traits.validity = {.superseded = absl::UnixEpoch(), .successor = 6};
      store_.Add(record);
    }
  }

  Language language_{12};
  Store store_;
};

TEST_F(ArchiveTest, HoldsNothingOfARemovedRecord) {
  const std::string before = ArchiveOf(store_.index());
  Record secret = language_.Sentence(5);
  secret.text = "hunter2";
  secret.project = secret.conversation = "moonshot";
  const RecordRef ref{.id = store_.Add(secret)};
  EXPECT_THAT(ArchiveOf(store_.index()), HasSubstr("moonshot"));
  store_.Remove(ref);
  EXPECT_THAT(ArchiveOf(store_.index()), Not(HasSubstr("moonshot")));
  EXPECT_EQ(ArchiveOf(store_.index()).size(), before.size());
}

TEST_F(ArchiveTest, AnyChangedOrMissingByteIsNoticed) {
  const std::string bytes = ArchiveOf(store_.index());
  ASSERT_TRUE(FromArchive(bytes));
  for (size_t place = 0; place < bytes.size(); ++place) {
    std::string damaged = bytes;
    damaged[place] ^= 1;
    ASSERT_FALSE(FromArchive(damaged)) << place;
    ASSERT_FALSE(FromArchive(bytes.substr(0, place))) << place;
  }
}

TEST_F(ArchiveTest, DamageThatTheChecksumMissedIsRefusedOrHarmless) {
  const std::string bytes = ArchiveOf(store_.index());
  const Record asked = store_.records().begin()->second;
  size_t refused = 0;
  for (size_t place = 0; place < bytes.size(); ++place) {
    std::string damaged = bytes;
    damaged[place] = static_cast<char>(~damaged[place]);
    const std::optional<AgentIndex> index = FromArchive(damaged, /*verify=*/false);
    refused += index ? 0 : 1;
    if (!index) continue;
    ASSERT_OK(
        index->Search({.text = asked.text, .vector = asked.vectors.front(), .now = absl::Now()}, store_));
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace remora::search
