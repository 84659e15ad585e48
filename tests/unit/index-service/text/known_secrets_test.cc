#include <absl/strings/escaping.h>
#include <gmock/gmock.h>

#include <string>

#include "tests/unit/index-service/text/secrets_fixture.h"

namespace remora::text::made_up {
namespace {

KnownSecrets LearntFrom(std::string text) {
  KnownSecrets learnt;
  SecretCounts counts;
  RemoveSecrets(text, counts, &learnt);
  return learnt;
}

std::string Without(const KnownSecrets& known, const std::string& original) {
  std::string text = original;
  SecretCounts counts;
  const bool changed = known.Remove(text, counts);
  EXPECT_EQ(changed, text != original);
  EXPECT_EQ(counts.contains("repeated"), changed);
  EXPECT_FALSE(known.Remove(text, counts)) << text;
  return text;
}

TEST(KnownSecretsTest, RemovesAValueWhereItStandsAlone) {
  const KnownSecrets known = LearntFrom("the password is otter2031, and PGPASSWORD=quillwort");
  EXPECT_EQ(Without(known, "`otter2031` and quillwort worked"), "`[redacted]` and [redacted] worked");
  EXPECT_EQ(Without(known, "接続はotter2031で"), "接続は[redacted]で");
  EXPECT_EQ(Without(known, "spotter2031 otter20319"), "spotter2031 otter20319");
}

TEST(KnownSecretsTest, KnowsOtherSpellings) {
  EXPECT_EQ(Without(LearntFrom("amqp://ann:ot%40ter31@host"), "so ot@ter31"), "so [redacted]");
  EXPECT_EQ(
      Without(LearntFrom("Authorization: Basic " + absl::Base64Escape("ann:otter2031")), "ann, otter2031"),
      "ann, [redacted]");
  EXPECT_EQ(
      Without(LearntFrom(Armour("BEGIN", "") + "\n" + Noise(64) + "\n" + Hex(64)), "line 2: " + Hex(64)),
      "line 2: [redacted]");
}

TEST(KnownSecretsTest, LearnsNothingOrdinary) {
  for (const std::string value : {"postgres", "admin", "true", "testing", "dev_user", "ab12", "100000"})
    EXPECT_TRUE(LearntFrom("DB_PASSWORD=" + value).empty()) << value;
}

TEST(KnownSecretsTest, MergesWhatIsNewAndDropsTheOldest) {
  KnownSecrets known;
  EXPECT_FALSE(known.Merge({}));
  EXPECT_TRUE(known.Merge(LearntFrom("PASSWORD=otter2031")));
  EXPECT_FALSE(known.Merge(LearntFrom("the password is otter2031")));
  for (int i = 0; i < 300; ++i) known.Merge(LearntFrom("PASSWORD=heron-x" + std::to_string(i)));
  EXPECT_EQ(Without(known, "otter2031 heron-x299"), "otter2031 [redacted]");
}

TEST(KnownSecretsTest, RemovesPrivateTextThatIsSaidAgain) {
  const KnownSecrets known = LearntFrom(
      "<private>I am interviewing at Brightwater on March 9. They offer 85,000. I lost my job</private>");
  EXPECT_EQ(Without(known, "As you're interviewing at Brightwater on March 9, rest."),
            "As you're [redacted], rest.");
  EXPECT_EQ(Without(known, "Your interview is on the 9th of March."), "Your [redacted].");
  EXPECT_EQ(Without(known, "brightwater's site says 85000"), "[redacted]'s site says [redacted]");
  EXPECT_EQ(Without(known, "After March 9, take March off."), "After [redacted], take March off.");
  EXPECT_EQ(Without(known, "Sorry that you lost your job."), "Sorry that you [redacted].");
  for (const char* text : {"The job runs in March.", "We offer 9 retries.", "An interview script"})
    EXPECT_EQ(Without(known, text), text);
}

TEST(KnownSecretsTest, RemovesShortAndUnspacedPrivateText) {
  EXPECT_EQ(Without(LearntFrom("<private>liquorice</private>"), "Liquorice it is"), "[redacted] it is");
  EXPECT_EQ(Without(LearntFrom("<private>my password is quillwort</private>"), "try quillwort"),
            "try [redacted]");
  EXPECT_EQ(Without(LearntFrom("<private>来週は青葉病院で手術です</private>"), "では青葉病院へ"),
            "では[redacted]へ");
  EXPECT_TRUE(LearntFrom("<private>Thanks</private>").empty());
}

TEST(MayHoldCredentialTest, IsTrueOfWhatIsTooDoubtfulToRemove) {
  for (const std::string& text : std::initializer_list<std::string>{
           "the password is quillwort", "The wifi password is sunflower, by the way",
           "log in with password quillwort.", "Das Passwort ist Sonnenblume",
           "the password is purple monkey dishwasher lamp", "otter2031 is the password",
           "the password, if you need it, would be otter2031", "the token I made today, " + Noise(30),
           "my PIN is 4821", "Log in as ann. The password is elephant.", "the password is\n\nviking",
           "use quillwort as the password", "password = quillwort"}) {
    EXPECT_TRUE(MayHoldCredential(Cleaned(text))) << text;
  }
}

TEST(MayHoldCredentialTest, IsFalseOfOrdinaryTalk) {
  for (const std::string& text : std::initializer_list<std::string>{
           "The password is wrong.", "the password is hashed with argon2id", "The password is optional",
           "the password is stored in the vault", "Never log a password or a token.",
           "the token expires in 3600s", "fixed the token refresh in " + Hex(40),
           "password reset lives in src/auth/reset2.ts", "use OAuth2 tokens and a SHA-256 key",
           "the password for user42 is otter2031", "DB_PASSWORD=otter2031", "password = getpass()",
           "the password is required.", "the password is missing", "the password is case-sensitive.",
           "use bcrypt for the password", "sign in with password authentication."}) {
    EXPECT_FALSE(MayHoldCredential(Cleaned(text))) << text;
  }
}

}  // namespace
}  // namespace remora::text::made_up
