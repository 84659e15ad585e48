// Tokens that start with their issuer's mark. The lengths are lower bounds, so that one cut short goes too.
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include <string>

#include "index-service/text/secrets/matching.h"
#include "index-service/text/secrets/secret_heuristics.h"
#include "index-service/text/secrets/secret_rules.h"

namespace remora::text {
namespace {

// Followed by letters, digits, '_' and '-'.
constexpr std::string_view kPlainPrefixes =
    // Code hosts and registries.
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ GR1348941 pypi-AgE rubygems_ CLOJARS_ dckr_pat_ dckr_oat_ sgp_ "
    // Clouds and hosts.
    "AIza GOCSPX- doo_v1_ dop_v1_ dor_v1_ HRKU- fo1_ tk-us- sha256~ dnkey- sb_secret_ sm_aat_ sm_pat_ "
    "sm_sat_ "
    // Models.
    "sk-ant- sk-proj- sk-svcacct- sk-admin- api_org_ "
    // Payments, shops and shipping.
    "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ shpat_ shpca_ shppa_ shpss_ sq0atp- sq0csp- "
    "FLWSECK- FLWSECK_TEST- duffel_live_ duffel_test_ shippo_live_ shippo_test_ "
    // Monitoring, mail and tools.
    "glsa_ sntryu_ NRAK- NRII- PMAK- xkeysib- lin_api_ fio-u- rdme_ s-s4t2ud- s-s4t2af- AGE-SECRET-KEY-1";

// Followed by those and dots.
constexpr std::string_view kDottedPrefixes =
    "glpat- glrt- gldt- glptt- glcbt- glft- glffct- glimt- glagent- gloas- glsoat- ya29. dp.pt. dp.st. "
    "dp.sa. "
    "dt0c01. pscale_tkn_ pscale_pw_ pscale_oauth_ xoxe.xox";

// Followed by base64.
constexpr std::string_view kBase64Prefixes =
    "whsec_ ops_eyJ glc_ eyJrIjoi sntrys_ ATATT3 fm1a_ fm1r_ fm2_ bedrock-api-key-";

// Ordinary names start so too, so these do not count in a path or after a dot.
constexpr std::string_view kShortPrefixes =
    "sk- xai- pplx- gsk_ hf_ npm_ tskey- hvs. hvb. sbp_ ntn_ pnu_ tfp_ squ_ sqp_ sqa_ p8e- nfp_";

// Those whose mark says too little without the rest of their shape.
constexpr std::string_view kShapes =
    R"((?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b|ABSK[[:alnum:]+/]{40,}=*|)"         // AWS
    R"(LTAI[[:alnum:]]{20}\b|AQVN[\w-]{35,}|)"                                   // Alibaba, Yandex
    R"(xox[abeoprs]-\d[[:alnum:]-]{9,}|xapp-\d-[[:alnum:]-]{10,}|)"              // Slack
    R"(SG\.[\w-]{16,}\.[\w-]{16,}|key-[0-9a-f]{32}\b|SK[0-9a-f]{32}\b|)"         // SendGrid, Mailgun, Twilio
    R"(A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}|)"                                 // 1Password
    R"(pat[[:alnum:]]{14}\.[0-9a-f]{32,}|dapi[0-9a-f]{32}(?:-\d)?|)"             // Airtable, Databricks
    R"((?:AKCp|cmVmdGtu|EZAK|EZTK)[[:alnum:]]{40,}|)"                            // Artifactory, EasyPost
    R"(pul-[0-9a-f]{40}|ico-[[:alnum:]]{32}\b|API-[A-Z0-9]{26,}\b|)"             // Pulumi, Infracost, Octopus
    R"(v1\.0-[0-9a-f]{24}-[0-9a-f]{32,}|sl\.(?:u\.)?[\w-]{60,}|)"                // Cloudflare, Dropbox
    R"(r8_[[:alnum:]]{37}\b|)"                                                   // Replicate
    R"([ps]at\.[\w-]{22}\.[[:alnum:]]{24}\.[[:alnum:]]{20}|)"                    // Harness
    R"(access-(?:sandbox|development|production)-[0-9a-f]{8}-[0-9a-f-]{27}|)"    // Plaid
    R"((?:sk\.)?eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*|sk\.eyJ[\w-]{20,}\.[\w-]+)";  // JWTs, Mapbox

std::string AnyPrefix(std::string_view prefixes) {
  std::string pattern;
  ForEachPiece(prefixes, " ", [&](std::string_view prefix) {
    absl::StrAppend(&pattern, pattern.empty() ? "(?:" : "|", RE2::QuoteMeta({prefix.data(), prefix.size()}));
  });
  return pattern + ")";
}

std::string_view WholeToken(const SecretMatch& match) {
  return IsPlaceholder(match.group) ? "" : match.group;
}

// Not a name that happens to start with the prefix.
std::string_view GeneratedToken(const SecretMatch& match) {
  static const LazyRE2 run = {R"([[:alnum:]]{20}|\d[[:alnum:]]{11}|[[:alnum:]]{11}\d)", kBytes};
  return LooksRandom(match.group) || PartialMatch(match.group, run) ? WholeToken(match) : "";
}

// For a mark that base64 has by chance: the token must stand alone.
std::string_view LoneToken(const SecretMatch& match) {
  static const LazyRE2 lead = {R"((?:^|[ \t"'`(=:])$)", kBytes};
  static const LazyRE2 more = {R"([+/=]|\s+[[:alnum:]+/]{40})", kBytes};
  const bool alone = PartialMatch(Tail(match.before, 1), lead) && !StartsWith(match.after, more);
  return alone && LooksRandom(match.group) ? WholeToken(match) : "";
}

// For a mark in the middle or at the end of a token, whose start is looked for only once the mark is found.
std::string_view TokenAround(const SecretMatch& match) {
  const std::string_view lead = Tail(match.before, 48);
  size_t length = 0;
  while (length < lead.size()) {
    const char c = lead[lead.size() - length - 1];
    if (!absl::ascii_isalnum(c) && !IsOneOf(c, "_~")) break;
    ++length;
  }
  const std::string_view token(match.group.data() - length, length + match.group.size());
  return token.size() >= 32 && LooksRandom(token) ? token : "";
}

}  // namespace

std::vector<SecretRule> VendorRules() {
  const std::string start = R"((?:\b|\\[nt]))";
  return {
      {absl::StrCat(start, "(", AnyPrefix(kPlainPrefixes), R"([\w-]{16,}|)", AnyPrefix(kDottedPrefixes),
                    R"([\w.-]{19,}[\w-]|)", AnyPrefix(kBase64Prefixes), R"([\w+/=-]{20,}))"),
       As<kTokenKind, GeneratedToken>},
      {absl::StrCat(R"((?:^|[^\w/.-]|\\[nt])()", AnyPrefix(kShortPrefixes), R"([\w-]{20,}))"),
       As<kTokenKind, GeneratedToken>},
      {absl::StrCat(start, "(", std::string(kShapes), ")"), As<kTokenKind, WholeToken>},
      // Facebook and Square.
      {R"(\bEAA[A-Z][\w-]{56,})", As<kTokenKind, LoneToken>},
      // Terraform Cloud, Microsoft Entra, MaxMind and Mailchimp.
      {R"(\.atlasv1\.[\w=-]{20,}|\dQ~[\w~.-]{30,}[\w~-]|_mmk\b|[0-9a-f]-us\d\d?\b)",
       As<kTokenKind, TokenAround>},
      // Telegram.
      {R"((?:\b|bot|\\[nt])(\d{8,10}:AA[\w-]{30,}))", As<kTokenKind, WholeToken>},
      {R"((?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks|)"
       R"(webhook\.office\.com/webhookb2)/([\w/@-]{20,}))",
       As<kTokenKind, GeneratedToken>},
  };
}

}  // namespace remora::text
