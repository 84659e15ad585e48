#include <gmock/gmock.h>

#include "common/serving/rate_limiter.h"
#include "common/settings/credentials.h"

namespace remora {
namespace {

int Admitted(RateLimiter& limiter, const std::string& client, absl::Time now) {
  int count = 0;
  for (int call = 0; call < 100; ++call) count += limiter.Admit(client, now) ? 1 : 0;
  return count;
}

TEST(RateLimiterTest, AllowsABurstAndThenTheRateToEachClient) {
  RateLimiter limiter(10);
  const absl::Time start = absl::FromUnixSeconds(1000);
  EXPECT_EQ(Admitted(limiter, "a", start), 20);
  EXPECT_EQ(Admitted(limiter, "b", start), 20);
  EXPECT_EQ(Admitted(limiter, "a", start + absl::Milliseconds(500)), 5);
  EXPECT_EQ(Admitted(limiter, "a", start + absl::Hours(1)), 20);
  EXPECT_EQ(Admitted(limiter, "a", start), 20) << "a clock that is set back locks nobody out";
}

TEST(RateLimiterTest, ZeroIsNoLimit) {
  RateLimiter limiter(0);
  EXPECT_EQ(Admitted(limiter, "a", absl::UnixEpoch()), 100);
}

TEST(CredentialsTest, ReadsOnlyAWellFormedBearerToken) {
  EXPECT_EQ(BearerToken("Bearer abc"), "abc");
  EXPECT_EQ(BearerToken("bEARER  abc "), "abc");
  for (const char* bad : {"", "Bearer", "Basic abc", "abc", "Bearer a, Bearer b", "Bearer é"})
    EXPECT_EQ(BearerToken(bad), "") << bad;
}

}  // namespace
}  // namespace remora
