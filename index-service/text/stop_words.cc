#include "index-service/text/stop_words.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_split.h>
#include <absl/strings/string_view.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "common/utf8.h"
#include "index-service/text/unicode.h"

namespace remora::text {
namespace {

constexpr absl::string_view kStopWords =
    // Determiners.
    "a an the this that these those each every any some all both either neither other another such no own "
    "same few many much more most "
    // Pronouns.
    "i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she "
    "her hers herself it its itself they them their theirs themselves anything something anyone someone "
    // Question words.
    "what which who whom whose when where why how whether "
    // Auxiliaries.
    "am is are was were be been being do does did doing have has had having can cannot could shall should "
    "will would might must "
    // Prepositions.
    "about above after against among at before below between by down during for from in into of off on onto "
    "out over through to under until up upon with within "
    // Conjunctions.
    "and as because but if nor or so than though although while "
    // Adverbs and courtesies.
    "again also ever here there just not now once only then too very yet please";

// In lower case, with their accents.
struct FunctionWords {
  const char* certain;
  const char* ambiguous;  // Also English words, or names in programming.
};

constexpr std::array<FunctionWords, 8> kForeignWords = {{
    // German.
    {"der das dem ein eine einen einem einer eines kein keine keinen keinem keiner dieser diese dieses "
     "diesen diesem jede jeder jedes jeden alle alles ich mich mein meine meinen meinem meiner dich "
     "dein deine deinen wir unser unsere unseren unserem unserer euch ihr ihre ihren ihm ihn ihnen sie "
     "sich sein seine seinen ist sind bist waren wird werden wurde wurden habe haben hast hatte hatten "
     "kann kannst können konnte muss musst müssen soll sollst sollen sollte würde wäre und oder aber "
     "sondern weil dass daß wenn denn damit auf aus bei beim bis durch für gegen nach ohne seit über "
     "unter vom zum zur zu zwischen nicht auch noch schon nur sehr hier jetzt dann doch bitte wieder "
     "etwas nichts wie wer warum wann welche welcher welches",
     "die den des dies du er es dir mir uns man bin war hat mit im ins von vor um als ob da mal ja fur "
     "uber wo"},
    // Spanish.
    {"una unos unas esta está están estan estos estas esto ese esa eso esos esas nosotros ellos ellas "
     "usted él tú mí nuestro nuestra nuestros estoy estamos fue fueron eres somos puede puedes tiene "
     "tienes tengo había hemos que qué cómo cuando cuándo donde dónde cuál quién porque pero aunque "
     "desde hasta hacia entre sobre muy más también tambien aquí ahora sí todos todas cada otro otra "
     "algo",
     "el la los las lo le les un de del al en con sin por para y o e u ni si se su sus mi mis tu tus "
     "te yo nos es son soy ser era ha han he hay ya mas como este ella cual"},
    // French.
    {"une cet cette ces je nous vous ils elles leur leurs notre votre moi toi sont sommes êtes suis "
     "était être été avons avez avait avoir peut peux doit avec chez qui que quoi quel quelle quand où "
     "pourquoi mais donc parce très aussi ici déjà tous toute toutes chaque cela ceci ça à",
     "le la les un des du de au ce il elle tu te se ne en y et ou ni si car est es ai ont pas plus "
     "pour par dans sur sous sans vers entre mon ma mes ton ta tes son sa ses nos tout comme comment l "
     "d j c n s m t aux qu vos lui"},
    // Italian.
    {"gli una dello della degli delle dalla nel nella nei nelle sul sulla alla alle agli che perché "
     "perche quando quale questo questa questi queste quello quella sono siamo è essere abbiamo hanno "
     "può puoi deve devi noi voi loro mio tuo suo nostro nostra anche più già molto ogni tutti tutto "
     "senza però oppure cosa",
     "il lo la i le un di del da dal al ai con su per tra fra e ed o ma se si ci mi ti vi ne io tu lei "
     "mia tua sua ho hai ha sei era non come dove chi qui l dell nell uno dai sui dei lui"},
    // Portuguese.
    {"uma umas pelo pela pelos pelas aos à às você voce vocês nós eles elas meu minha seu nosso nossa "
     "isso isto esse essa esta está estão estou são é foi foram tenho temos têm pode há que quê quem "
     "quando onde porque não nao muito também tambem já aqui agora até sobre entre cada todos todas "
     "mais",
     "o os um uns de da dos das na nas nos ao em com sem por para pra e ou mas se eu ele ela te sua "
     "este ser era tem como qual"},
    // Dutch.
    {"het een deze ik jij wij zij hij jullie mij mijn jouw onze zijn zich bent wordt worden werd heb "
     "hebt heeft hebben kunnen kunt moet moeten zou voor naar uit bij zonder tussen maar omdat dus "
     "niet geen ook nog wel hier alle waarom hoe wanneer waar welke graag alsjeblieft",
     "de die dat je ze u ons haar ben kan wil van met op aan om te tot door en als dan er al nu zo wat "
     "wie net dit hun zal"},
    // Polish.
    {"się sie są był była było były będzie być jestem mamy może możesz że żeby aby oraz albo lub czy "
     "jeśli jeżeli ponieważ więc dla przez przy przed między nie już też także tylko bardzo jeszcze "
     "tutaj teraz proszę jak kiedy gdzie dlaczego który która które tego tej tym tych mnie mój moja "
     "moje nasz nasza nasze jego jej ich",
     "i w z o u na od po za ze bez pod nad ale bo co kto ten ta te tak tu tam ja ty mi ci mu ma mam "
     "nam nas"},
    // Russian.
    {"и а но или да ли же бы не ни нет в во на с со к ко у о об от до из за по под над при про для без "
     "через между я мы ты вы он она оно они меня мне нас нам тебя тебе вас вам его ему её ее ей их им "
     "мой моя моё мое мои наш наша наше наши твой ваш свой себя это этот эта эти этого этой этом тот "
     "та то те того что чтобы как когда где куда почему зачем кто какой какая какие который которая "
     "которые если потому так также тоже уже ещё еще только очень здесь тут там теперь вот все всё "
     "весь был была было были быть будет есть можно нужно надо пожалуйста",
     ""},
}};

// A bit for each entry of kForeignWords.
struct WordLanguages {
  uint8_t certain = 0;
  uint8_t ambiguous = 0;
};

WordLanguages LanguagesOf(std::string_view word) {
  static const auto* const words = [] {
    auto* table = new absl::flat_hash_map<absl::string_view, WordLanguages>;
    uint8_t bit = 1;
    for (const FunctionWords& language : kForeignWords) {
      for (const absl::string_view one : absl::StrSplit(language.certain, ' ')) (*table)[one].certain |= bit;
      for (const absl::string_view one : absl::StrSplit(language.ambiguous, ' ', absl::SkipEmpty()))
        (*table)[one].ambiguous |= bit;
      bit <<= 1U;
    }
    return table;
  }();
  const auto found = words->find(absl::string_view(word.data(), word.size()));
  return found == words->end() ? WordLanguages{} : found->second;
}

bool EndsBetweenSentences(std::string_view before) {
  const size_t last = before.find_last_not_of(" \t\"(*#->");
  return last == std::string_view::npos ||
         std::string_view(".!?:\n").find(before[last]) != std::string_view::npos || before.ends_with("¿") ||
         before.ends_with("¡");
}

WordLanguages LanguagesAt(std::string_view text, std::string_view token) {
  const std::string_view before(text.begin(), token.begin());
  if (before.ends_with('`') || before.ends_with('-')) return {};
  if (ClassAt(token, 0) != CharClass::kUpper) return LanguagesOf(token);
  const bool is_acronym = ClassAt(token, utf8::Prefix(token, 1).size()) == CharClass::kUpper;
  const bool is_c = token == "C" && text.substr(before.size() + 1).starts_with(' ');
  return is_acronym || is_c || !EndsBetweenSentences(before) ? WordLanguages{} : LanguagesOf(Fold(token));
}

}  // namespace

bool IsStopWord(std::string_view word) {
  static const auto* const words =
      new absl::flat_hash_set<absl::string_view>(absl::StrSplit(kStopWords, ' '));
  return words->contains(absl::string_view(word.data(), word.size()));
}

std::vector<bool> FindForeignStopWords(std::string_view text, const std::vector<Token>& tokens) {
  // In tokens: about a sentence, so that a quotation does not change how the rest of a text is read.
  constexpr size_t kReach = 10;
  std::vector<WordLanguages> languages;
  languages.reserve(tokens.size());
  for (const Token& token : tokens) languages.push_back(LanguagesAt(text, token.text));
  std::vector<bool> found(tokens.size());
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (languages[i].certain == 0) continue;
    found[i] = true;
    for (size_t near = i - std::min(i, kReach); near < std::min(tokens.size(), i + kReach + 1); ++near) {
      if ((languages[near].ambiguous & languages[i].certain) != 0) found[near] = true;
    }
  }
  return found;
}

}  // namespace remora::text
