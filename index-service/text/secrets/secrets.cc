#include "index-service/text/secrets/secrets.h"

#include <vector>

#include "index-service/text/secrets/doubtful_credentials.h"
#include "index-service/text/secrets/private_spans.h"
#include "index-service/text/secrets/scanner.h"
#include "index-service/text/secrets/secret_names.h"

namespace remora::text {

void RemoveSecrets(std::string& text, SecretCounts& counts, KnownSecrets* learnt) {
  // A secret that touches another may only be recognised once that one has gone.
  constexpr int kMostPasses = 6;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    const bool had_private = RemovePrivateSpans(text, counts, learnt);
    const std::vector<Secret> secrets = FindSecrets(text);
    if (learnt != nullptr) {
      for (const Secret& secret : secrets) learnt->AddValue(secret.text);
    }
    if (!Redact(secrets, text, counts) && !had_private) break;
  }
}

bool MayHoldCredential(std::string_view text) { return !FindDoubtfulCredential(text).empty(); }

bool NamesSecret(std::string_view name) { return ClassifyName(name) >= NameKind::kKey; }

}  // namespace remora::text
