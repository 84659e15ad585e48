#include "index-service/text/secrets/secrets.h"

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>

#include <random>
#include <string>
#include <vector>

#include "tests/unit/index-service/text/secrets_fixture.h"

namespace remora::text::made_up {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

TEST(SecretsTest, KnowsTokensByTheirShape) {
  const std::vector<std::string> tokens = {
      "AKIA" + Cycle("ABCDEFGH234567KLM", 16),
      "ghp_" + Noise(36),
      "github_pat_" + Noise(22) + "_" + Noise(59),
      "glpat-" + Noise(20),
      "xoxb-" + std::string("1234567890-") + Noise(24),
      "sk-" + Noise(48),
      "sk-ant-" + std::string("api03-") + Noise(90),
      "sk-proj-" + Noise(60),
      "sk_live_" + Noise(24),
      "AIza" + Noise(35),
      "hf_" + Cycle("abcdefghijklmnopqrstuvwxy", 34),
      "npm_" + Noise(36),
      "SG." + Noise(22) + "." + Noise(43),
      "123456789:AA" + Noise(33),
      "eyJ" + Noise(17) + ".eyJ" + Noise(40) + "." + Noise(43),
  };
  for (const std::string& token : tokens) {
    for (const char* frame : {"§", "use § for it", "(§)", "X=§\n", R"({"log": "one\n§\ntwo"})", "鍵は§です",
                              "export GITHUB_TOKEN='§'"}) {
      ExpectRedacted(frame, token, "token");
    }
  }
}

TEST(SecretsTest, KnowsTokensByTheirPlace) {
  for (const char* frame : {
           "Authorization: Bearer §",
           "curl -H 'authorization: basic §' localhost",
           R"({"Authorization": "token §"})",
           "send it as bearer §.",
           "AWS_SECRET_ACCESS_KEY=§",
           "STRIPE_KEY=§",
           "token = \"§\"",
           R"({"apiKey":"§","n":1})",
           R"({\"client_secret\": \"§\"})",
           "x-api-key: §",
           "deploy --token § --yes",
           "deploy --api-key=§",
           "https://example.test/a?access_token=§&page=2",
           "https://example.test/blob?sv=1&sig=§&x=1",
           "https://hooks.slack.com/services/§",
           "AccountName=shop;AccountKey=§;Suffix=x",
           "//example.test/:_authToken=§",
           "the API key for staging is §, keep it safe",
           "os.environ['API_KEY'] = '§'",
       }) {
    ExpectRedacted(frame, Noise(32), "token");
    ExpectRedacted(frame, Hex(32), "token");
  }
  for (const size_t length : {195, 198, 199, 200, 201, 5000}) {
    ExpectRedacted("SECRET_KEY=§ next", Noise(length), "token");
    ExpectRedacted(R"({\"secret\": \"§\"})", Noise(length), "token");
  }
}

TEST(SecretsTest, FindsPasswords) {
  for (const char* frame : {
           "postgres://app:§@db.example.test:5432/shop",
           "redis://:§@localhost",
           "Server=db;User Id=sa;Password=§;Encrypt=true",
           "Uid=sa;Pwd=§;",
           "DB_PASSWORD=§ make run",
           "PGPASSWORD=§ psql",
           "db:\n  password: §\n  port: 5432",
           R"({"password": "§"})",
           "connect(password='§')",
           "login --password=§",
           "mysql -u root -p§ shop",
           "curl -u admin:§ localhost",
           "CREATE USER app WITH PASSWORD '§';",
           "my password is \"§\"",
       }) {
    for (const char* password : {"swordfish", "hunter22", "Tr0ub4dor!x", "p@ss-w0rd"})
      ExpectRedacted(frame, password, "password");
  }
  for (const char* frame :
       {"My password is §.", "the password for the staging db is §, sorry", "login --password § now",
        "user: bob, password: §", "**Password:** §", "パスワードは§です", "密码是§。"}) {
    ExpectRedacted(frame, "hunter22", "password");
  }
  ExpectRedacted("postgres://app:§@db", "ab/Cd9+xQ", "password");
  for (const char* password : {"Xy@9zKq/w0rd", "Xy/9z@Kq", "a@b/c@d/e7"})
    ExpectRedacted("postgres://bob:§@db/x", password, "password");
  for (const char* url :
       {"git+https://bob:§@git.example.test/shop/api@main", "http://bob:§@gitea/shop/api@v2",
        "postgres://bob:§@db/x?user=ann@shop", "https://bob:§@localhost/@shop/api"})
    ExpectRedacted(url, "otter2031", "password");
  for (const char* frame : {"wifi key is §", "The Wi-Fi key: §", "the key for the guest wifi is §."}) {
    for (const char* key : {"Xk29-mPq7-Lw3z", "otter2031"}) ExpectRedacted(frame, key, "password");
  }
  ExpectKept({"The wifi key is on the fridge.", "the wifi code is in net/wifi.c"});
  ExpectRedacted("redis-cli -h cache -a § ping", "S3cr3tPw9", "password");
  ExpectRedacted("password: §\n", "{k9Lm2$xQ7p", "password");
  for (const char* password : {"Winter.Snow2", "Tr0ub;4dor&3xyz"})
    ExpectRedacted("DB_PASSWORD=§; make", password, "password");
  ExpectRedacted("passphrase = \"§\"", "correct horse battery staple", "password");
  ExpectRedacted(R"({"password": "§"})", R"(ab\"cd12)", "password");
}

TEST(SecretsTest, FindsPrivateKeysWholeEscapedAndCutOff) {
  for (const char* sort : {"", "RSA ", "OPENSSH ", "ENCRYPTED "}) {
    for (const std::string line_break : {"\n", "\r\n", "\\n", "\n    ", " "}) {
      const std::string start =
          absl::StrCat(Armour("BEGIN", sort), line_break, Noise(64), line_break, Noise(64));
      ExpectRedacted("before § after",
                     absl::StrCat(start, line_break, "Qw==", line_break, Armour("END", sort)), "private_key");
      ExpectRedacted("before §\n\nWhy does it fail?", start, "private_key");
    }
  }
  ExpectRedacted("§", Armour("BEGIN", "") + "\n" + Noise(64) + "\nQw3", "private_key");
  ExpectRedacted("§\n",
                 Armour("BEGIN", "RSA ") + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC," + Hex(32) +
                     "\n\n" + Noise(64) + "\n" + Armour("END", "RSA "),
                 "private_key");
}

TEST(SecretsTest, RemovesPrivateSpans) {
  EXPECT_EQ(Cleaned("a<private>x\ny</private>b<PRIVATE>z</Private>c"), "abc");
  EXPECT_EQ(Cleaned("a<private>x<private>y</private>z</private>b"), "ab");
  EXPECT_EQ(Cleaned("a<private>never closed"), "a[redacted]");
  EXPECT_EQ(Cleaned("a<pri<private></private>vate>x</private>b"), "ab");
  std::string text = "<private>1</private> <private>2</private>";
  SecretCounts counts = {{"private", 1}};
  RemoveSecrets(text, counts);
  EXPECT_THAT(counts, ElementsAre(Pair("private", 3)));
}

TEST(SecretsTest, TellsAnUnclosedTagFromOneThatIsOnlyNamed) {
  ExpectKept({"the console has (peer <private>) and no address", "What does <private> do in a prompt?",
              "10:42:07.118 resolver: asked <private> twice", "a B<private> method",
              "usage: sign <private> FILE", "Put a <private> tag before it",
              "it prints <private> instead of the host", "grep for '<private>' there"});
  for (const std::string start : {"", "Note: ", "my diagnosis is ", "use ", "<p> "}) {
    for (const char* rest : {"a rare one", " a rare one", "\nline one\nline two", ": for Ann only"})
      EXPECT_EQ(Cleaned(start + "<private>" + rest), start + "[redacted]");
  }
  EXPECT_EQ(Cleaned("Does <private> work? <private>x</private>Yes"), "Does <private> work? Yes");
  EXPECT_EQ(Cleaned("Does <private> work? <private>no end"), "Does <private> work? [redacted]");
  EXPECT_EQ(Cleaned("a<private>, and this</private>b"), "ab");
}

TEST(SecretsTest, LeavesOrdinaryTextAlone) {
  const std::vector<std::string> texts = {
      "fixed in " + Hex(40),
      "sha256: " + Hex(64),
      "cache_key = " + Hex(32),
      "integrity sha512-" + Noise(86) + "==",
      "request 3f2b8c1e-7a4d-4e9b-b2c6-0d1e5f6a7b8c failed",
      "tenant_key: 3f2b8c1e-7a4d-4e9b-b2c6-0d1e5f6a7b8c",
      "next_page_token=" + Noise(32),
      "public_key: " + Noise(44),
      "ssh-ed25519 AAAA" + Noise(64) + " me@laptop",
      "The file starts with " + Armour("BEGIN", "RSA ") + " and is then base64.",
      "Wrap it in `<private>` tags and it is not stored.",
      "stray </private> tag",
      "http://localhost:8080?email=ann@example.test",
      "http://localhost:$PORT/users/@me",
      "PASSWORD=<your 2nd password>",
      "fn sign(key: &PKey<Private>) -> Signature",
      "$password = $config->{password};",
      "user_pass = '%s:%s' % (user, word)",
      "def load(private_key: ed25519.Ed25519PrivateKey, n: int)",
      "token = lexer.next()",
      "token = tokens[0]",
      "Token token = Token::kEof;",
      "password = request.form['password']",
      "password = getpass()",
      "self.password = password",
      "connect(user=user, password=db_password)",
      "password = new_password2",
      "const { password: hashedPassword } = user",
      "password: string;",
      "password: str = None",
      "password: Option<String>,",
      "if password == other1:",
      R"(print("password: " + p + "\n"))",
      "api_key = os.environ[\"API_KEY\"]",
      "apiKey: process.env.API_KEY,",
      "secret = settings.JWT_SECRET",
      "API_KEY=$TOKEN",
      "API_KEY=${OPENAI_KEY}",
      "API_KEY=<your-key>",
      "API_KEY=your-api-key-here",
      "API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx",
      "PASSWORD=$(cat /run/secrets/db)",
      "PASSWORD=********",
      "PASSWORD=",
      "password: ${{ secrets.DB }}",
      "password: \"{{ vault_db }}\"",
      "password: required",
      R"({"password": "Enter your password"})",
      "PASSWORD_FILE=/run/secrets/db",
      "private_key: ~/.ssh/id_ed25519",
      "PWD=/home/me/work2",
      "secret: my-tls-secret",
      "max_tokens=100000",
      "password_min_length: 12345",
      "Authorization: Bearer $TOKEN",
      "Authorization: Bearer <token>",
      "the bearer authentication-scheme-handler is in auth/",
      "postgres://user:password@localhost/db",
      "postgres://app:${DB_PASSWORD}@db/shop",
      "ssh://git@example.test:22/shop.git",
      "https://example.test:8443/users/@me",
      "The password is stored in the vault.",
      "The password is wrong!",
      "The password is base64-encoded.",
      "The password is SHA-256 hashed",
      "Password: must be at least twelve characters",
      "Pass --password to be asked for it.",
      "the token is expired",
      "branch sk-learn-pipeline-refactoring-notes",
      "npm_config_registry_timeout_seconds",
      "second pass: O(n2) at worst",
      "パスワードは定期的に変更する",
      "not UTF-8: \xFF\xC3",
  };
  for (const std::string& original : texts) {
    std::string text = original;
    SecretCounts counts;
    RemoveSecrets(text, counts);
    EXPECT_EQ(text, original);
    EXPECT_THAT(counts, IsEmpty()) << original;
  }
}

TEST(SecretsTest, ChangesNothingTheSecondTime) {
  const std::vector<std::string> pieces = {
      "password",   "token",      "API_KEY",  "=",          ": ",
      "\"",         "'",          " ",        "\n",         "<private>",
      "</private>", "a://u:",     "@h",       " is ",       "--",
      "x1y2",       "\\",         "ghp_",     Noise(24),    "Bearer ",
      "[",          ";",          "`",        "curl -u a:", Armour("BEGIN", ""),
      "mysql -p",   "<password>", "</",       ", ",         "Cookie: sid=",
      "é",          "“",          "admin / ", "Plum7Tree",  "kind: Secret\ndata:\n  a: ",
      "]",          "?"};
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (size_t count = random() % 14; count > 0; --count) text += pieces[random() % pieces.size()];
    const std::string once = Cleaned(text);
    ASSERT_EQ(Cleaned(once), once) << text;
  }
}

TEST(SecretsTest, FindsASecretAfterManyNearMisses) {
  for (const std::string& bait : {std::string("token="), std::string("password=$"), std::string("a://b:"),
                                  std::string("eyJaaaaaaaaa-"), Armour("BEGIN", "")}) {
    std::string text;
    while (text.size() < 5000) text += bait;
    EXPECT_THAT(Cleaned(text + "\n\n. ghp_" + Noise(36)), ::testing::EndsWith(". [redacted]")) << bait;
  }
}

TEST(SecretsTest, KnowsWhichNamesHoldSecrets) {
  for (const char* name : {"password", "DB_PASSWORD", "apiKey", "x-api-key", "client_secret", "accessToken"})
    EXPECT_TRUE(NamesSecret(name)) << name;
  for (const char* name :
       {"", "key", "token", "session_id", "max_tokens", "password_file", "has_password", "secretary"})
    EXPECT_FALSE(NamesSecret(name)) << name;
}

}  // namespace
}  // namespace remora::text::made_up
