#include "index-service/text/secrets/secret_names.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "index-service/text/secrets/matching.h"

namespace remora::text {
namespace {

// "dbPassword2", "DBPassword" and "DB_PASSWORD" all become "db password".
std::string SpacedName(std::string_view name) {
  std::string spaced;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool follows_small = i > 0 && absl::ascii_islower(name[i - 1]);
    const bool precedes_small = i + 1 < name.size() && absl::ascii_islower(name[i + 1]);
    if (absl::ascii_isupper(name[i]) && (follows_small || precedes_small)) spaced += ' ';
    spaced += absl::ascii_isalpha(name[i]) ? absl::ascii_tolower(name[i]) : ' ';
  }
  return spaced;
}

// If `word` is `noun`, or ends with it as "apikey" does, answers with the word that says whose it is.
std::optional<std::string_view> OwnerOf(std::string_view noun, std::string_view previous,
                                        std::string_view word) {
  if (!word.ends_with(noun)) return std::nullopt;
  return word == noun ? previous : word.substr(0, word.size() - noun.size());
}

std::optional<NameKind> KindOfPasswordWord(std::string_view previous, std::string_view word, bool capitals) {
  static const WordSet& whole = *new WordSet("senha contrasena motdepasse masterauth psk");
  if (whole.contains(word) || (previous == "pass" && word == "phrase")) return NameKind::kPassword;
  for (const char* noun :
       {"password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "wachtwoord"}) {
    if (word.ends_with(noun)) return NameKind::kPassword;
  }
  static const WordSet& owners = *new WordSet(
      "db database mysql pg postgres mongo redis sql smtp mail email imap ftp sftp ldap bind admin user root "
      "ssh sudo become vpn wifi login auth require store key keystore truststore");
  static const WordSet& other_senses = *new WordSet(
      "first second third last next final single multi one two per render shadow depth compiler opt llvm low "
      "high band test tests check status result state all must should to by on xdp tc action verdict");
  for (const char* noun : {"pass", "pwd", "pw"}) {
    const std::optional<std::string_view> owner = OwnerOf(noun, previous, word);
    if (!owner) continue;
    if (owners.contains(*owner)) return NameKind::kPassword;
    if (word != noun || other_senses.contains(*owner)) return std::nullopt;
    return capitals && !owner->empty() ? NameKind::kPassword : NameKind::kMaybePassword;
  }
  return std::nullopt;
}

std::optional<NameKind> KindOfKeyWord(std::string_view previous, std::string_view word) {
  if (word.ends_with("secret")) return NameKind::kKey;
  if (const std::optional<std::string_view> owner = OwnerOf("key", previous, word)) {
    static const WordSet& secret = *new WordSet(
        "api secret private priv access account signing encryption master auth subscription preshared wifi "
        "wlan");
    static const WordSet& open = *new WordSet(
        "public pub publishable cache primary foreign sort partition idempotency object s row project issue "
        "gpg pgp host routing storage translation lookup map hot dedup unique site socket registry");
    if (open.contains(*owner)) return NameKind::kOrdinary;
    return secret.contains(*owner) ? NameKind::kKey : NameKind::kMaybeKey;
  }
  if (const std::optional<std::string_view> owner = OwnerOf("token", previous, word)) {
    static const WordSet& secret = *new WordSet(
        "api access auth refresh bearer session secret private bot oauth github gitlab gh npm slack");
    static const WordSet& open = *new WordSet("page next continuation sync cursor resume public");
    if (open.contains(*owner)) return NameKind::kOrdinary;
    return secret.contains(*owner) ? NameKind::kKey : NameKind::kMaybeKey;
  }
  static const WordSet& logins = *new WordSet("auth cred creds credential credentials");
  if (logins.contains(word)) return NameKind::kMaybePassword;
  static const WordSet& vague =
      *new WordSet("secrets apikeys salt pepper pat cookie phpsessid jsessionid authorization");
  if (vague.contains(word) || (previous == "api" && word == "keys")) return NameKind::kMaybeKey;
  return std::nullopt;
}

// The words after the one that names a secret say which it is ("PASSWORD_PROD"), or that the value is only
// about it ("PASSWORD_FILE").
NameKind WithSuffix(NameKind kind, std::span<const std::string_view> suffix) {
  static const WordSet& which = *new WordSet(
      "prod production prd live stage staging stg dev development test testing qa uat sandbox local ci old "
      "new "
      "current primary secondary backup admin root ro rw value val data b base hex raw plain plaintext v "
      "confirmation");
  static const WordSet& about = *new WordSet(
      "file files filename path dir location name names id ids uuid guid arn ref url uri endpoint host user "
      "username email header prefix suffix field input label title text message msg error hint prompt help "
      "placeholder description length len size min max count limit type kind format pattern regex re chars "
      "charset alphabet policy rule rules hash hashed hasher digest sha md checksum fingerprint thumbprint "
      "algorithm algo alg method mode scheme encoding encoder encryption version expiry expires expiration "
      "ttl "
      "timeout age at date time enabled required env var param attr column class callback cb func fn handler "
      "provider manager store index code address addr stdin command cmd usage oid identifier");
  if (std::ranges::any_of(suffix, [](auto word) { return about.contains(word); })) return NameKind::kOrdinary;
  if (std::ranges::all_of(suffix, [](auto word) { return which.contains(word); })) return kind;
  if (kind == NameKind::kOrdinary || suffix.size() > 3) return NameKind::kOrdinary;
  return kind == NameKind::kPassword ? NameKind::kMaybePassword : NameKind::kMaybeKey;
}

}  // namespace

NameKind ClassifyName(std::string_view name) {
  const std::string spaced = SpacedName(name);
  std::vector<std::string_view> words;
  ForEachPiece(spaced, " ", [&](std::string_view word) { words.push_back(word); });
  static const WordSet& questions = *new WordSet(
      "is has use show hide no ask need needs require requires forgot existing invalid missing err error");
  if (words.empty() || questions.contains(words.front())) return NameKind::kOrdinary;
  const bool capitals = std::ranges::none_of(name, absl::ascii_islower);
  for (size_t i = words.size(); i-- > 0;) {
    const std::string_view previous = i > 0 ? words[i - 1] : "";
    std::optional<NameKind> kind = KindOfPasswordWord(previous, words[i], capitals);
    if (!kind) kind = KindOfKeyWord(previous, words[i]);
    if (words[i] == "psk" && i + 1 < words.size()) continue;  // The name of a cipher suite.
    if (kind) return WithSuffix(*kind, std::span(words).subspan(i + 1));
  }
  return NameKind::kOrdinary;
}

}  // namespace remora::text
