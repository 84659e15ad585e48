#include "index-service/text/secrets/common_words.h"

#include <string>
#include <unordered_set>

#include "index-service/text/secrets/matching.h"
#include "index-service/text/stemmer.h"
#include "index-service/text/stop_words.h"

namespace remora::text {
namespace {

constexpr std::string_view kCommonWords =
    // Verbs.
    "add agree allow answer ask begin believe break bring build buy call came care change check choose close "
    "come "
    "continue copy create cut decide delete done drop end enter expect explain fail feel felt find finish "
    "fix "
    "follow forget forgot found gave get give given go goes gone got happen hear help hide hold hope include "
    "keep "
    "kept knew know known learn leave left let like list live look lose lost love made make mark may mean "
    "meet "
    "mention miss move need note offer open pass pay pick plan play put read remember remove reset return "
    "run "
    "said save saw say see seem seen send sent set share show sign speak start stay stop take taken talk "
    "tell "
    "thank think thought told took try turn understand use wait want watch went work write written wrote "
    // Adjectives and adverbs.
    "able actually almost already always anyway available away back bad best better big broken clear common "
    "complex correct current different early easy else empty enough even far fast fine first free full good "
    "great "
    "hard hello hey hi high however important instead large last late later least less little long low main "
    "mandatory maybe necessary never new next nice nothing often ok okay old perhaps personal possible "
    "pretty "
    "private public quite random ready real really right safe second secure insecure short simple since slow "
    "small "
    "soon sorry special still strong sure today together tomorrow tonight unique unless unsafe usually valid "
    "weak "
    "well without wrong yes yesterday everything everyone nobody fyi btw "
    // Nouns.
    "account address afternoon bank birthday boss business card case child city company contact cost country "
    "customer date day detail door dr email evening fact family friend group half hand head home hour house "
    "idea "
    "info information issue job kind level life line lot mail man manager matter minute money month morning "
    "mr mrs "
    "ms name night number office order page part people person phone place point price problem product "
    "question "
    "reason rest result room school side story street stuff team thing time way week weekend woman word "
    "world year "
    "one two three four five six seven eight nine ten monday tuesday wednesday thursday friday saturday "
    "sunday "
    // Software.
    "access admin administrator agent anonymous api app application auth authentication backend backup "
    "branch "
    "browser bug cache class cli client cloud cluster code command commit config configuration connection "
    "container credential dashboard data database db debug default demo deploy deployment dev developer "
    "development directory document domain dummy environment error example fake feature field file folder "
    "form "
    "frontend function guest hash host id index input install internal key library link local localhost log "
    "login "
    "master memory message method mock mode model module network node null option output package passphrase "
    "password path port prod production project prompt query readonly release repo repository request "
    "response "
    "review root rule sample sandbox schema script search secret server service session setting setup source "
    "stage staging state status step store string superuser support system table task temp temporary test "
    "tester "
    "testpass testuser text token tool true false type update url user username value variable version web "
    "website "
    // Names that come up in any conversation about it.
    "android ansible apache aws azure chrome ci claude clickhouse codex css cursor debian django docker "
    "elastic "
    "elasticsearch git github gitlab google grafana html http https java javascript jenkins json kafka "
    "keycloak "
    "kubernetes laravel linux mac macos mariadb minio minioadmin mongo mongodb mysql nginx npm oracle php "
    "postgres "
    "postgresql pr python rabbitmq rails react readme redis remora ruby rust slack sql sqlite ssh terraform "
    "todo "
    "typescript ubuntu ui vagrant vault vpn wifi windows wordpress yaml";

std::string StemOf(std::string_view word) {
  std::string stem(word);
  Stem(stem);
  return stem;
}

}  // namespace

bool IsCommonWord(std::string_view word) {
  static const auto* const stems = [] {
    auto* all = new std::unordered_set<std::string>;
    ForEachPiece(kCommonWords, " ", [&](std::string_view common) { all->insert(StemOf(common)); });
    return all;
  }();
  return IsStopWord(word) || stems->contains(StemOf(word));
}

}  // namespace remora::text
