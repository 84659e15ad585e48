#include "index-service/text/paste_cues.h"

#include <array>
#include <initializer_list>
#include <string>

#include "index-service/text/patterns.h"

namespace remora::text::paste_cues {
namespace {

// RE2's \b knows only ASCII, so a word that starts or ends with another letter stands outside it.

// What is only ever asked about somebody's text.
constexpr std::string_view kReadingVerbs =
    R"((?:\b(?:summari[sz]e|tl;?dr|translate|proofread|paraphrase|rephrase|reword|triage|(?:reply|respond|response|answer) to|)"
    R"(zusammen|fasse|antworte?|résume[rz]?|tradui[st]|réponds|resumir|traduce|traduz|responde|)"
    R"(riassumi|traduci|vertaal)\b|übersetz|przetłumacz|переведи|перескажи|ответь|要約|翻訳|返信|总结|翻译|回复))";
constexpr std::string_view kDocuments =
    R"((?:\b(?:this|these|that|following|attached|below|above|here(?:'s|’s| is| are)(?: an?| the| my| their)?|)"
    R"(got an?|dies\w*|folgende\w*|cet?|cette|est[ae]|quest[oa])(?: [\w-]+){0,2} )"
    R"((?:e-?mails?|mails?|messages?|issues?|tickets?|posts?|articles?|comments?|reviews?|threads?|docs?|)"
    R"(bios?|documents?|pages?|readme|texts?|letters?|reports?|transcripts?|chats?|feedback|tweets?|guides?|specs?|)"
    R"(plans?|prompts?|answers?|repl(?:y|ies)|cv|résumé|descriptions?|nachricht|artikel|correo|mensaje|courriel)\b|)"
    R"(\b(?:pasted?|forwarded|copied|sent (?:me|us)|what do you (?:think|make)|thoughts\?|is this (?:true|right|safe))))";
constexpr std::string_view kReporting =
    R"((?:\b(?:wrote|writes|said|says|sent|asks|asked|reads|posted|replied|quote|schrieb|schreibt|dice)\b|)"
    R"(écrit|escribió))";

// People and places from which text arrives. "Client" and "user" are more often parts of a program.
constexpr std::string_view kOutsiders =
    R"((?:customer|vendor|supplier|contractor|colleague|co-?worker|teammate|boss|(?:my|our) (?:manager|lead|client)|)"
    R"(friend|recruiter|stranger|some(?:one|body| guy)|(?:a|another|one of (?:our|my)) (?:user|client)|reporter|)"
    R"(reviewer|maintainer|contributor|intern|hn|hacker news|reddit|stack ?overflow|twitter|linkedin|)"
    R"(forum|blog|newsletter|mailing list)s?\b)";
// Texts that somebody else wrote, and the places where they are read.
constexpr std::string_view kWritings =
    R"((?:e-?mail|mail|ticket|issue|post|article|thread|tweet|letter|dm|(?:bug )?report|review|comment|message|)"
    R"(feedback|readme|wiki|docs|website|slack|discord|jira|zendesk|github|support|chatgpt|internet|web)s?\b)";

// Attributions in German, French, Spanish, Portuguese, Italian, Dutch, Polish, Swedish and Russian.
constexpr std::string_view kEuropeanAttributions =
    // "Here is the ticket".
    R"((?:\b(?:hier|anbei|das ist|voici|voil[aà]|ci-(?:dessous|dessus|joint)|c['’]est|aqu[ií]|est[eao] (?:es|é)|)"
    R"(ess[ea] é|segue|eis|ecco|quest[oa] è|dit is|oto|to jest|här är)|вот|это),? .{0,30})"
    R"((?:ticket|tíquete|mail|nachricht|anfrage|beitrag|kunde|message|courriel|client|correo|mensaje|incidencia|)"
    R"(mensagem|chamado|messaggio|segnalazione|bericht|klant|wiadomoś|zgłoszeni|klient|ärende|тикет|письмо|)"
    R"(сообщени|обращени|клиент)|)"
    // "From the customer".
    R"((?:\b(?:vom|von|aus|du|de|del|do|da|dal|della|van|uit|od|från)|от|из) (?:[^ ]+ |d['’]un |l['’])?)"
    R"((?:kunden?\b|kundin|lieferant|anbieter|kolleg|fournisseur|collègue|cliente|proveedor|fornecedor|fornitore|)"
    R"(colega|collega|klant|leverancier|klienta|dostawcy|клиента|заказчика|поставщика|коллеги)|)"
    R"(\b(?:du|d['’]un) (?:client|ticket)\b|\b(?:aus einem|de un|de um|da un|uit een) (?:ticket|correo|e?-?mail)|)"
    // "Wrote", "sent", "received", "found on".
    R"(\b(?:schrieb|schreibt|geschickt|weitergeleitet|a écrit|a envoyé|(?:ai|avons) reçu|escribió|envió|recibí|)"
    R"(escreveu|enviou|recebi\b|ha (?:scritto|inviato|mandato)|ho ricevuto|schreef|stuurde|napisał|przysłał|dostałem|)"
    R"(skrev|gefunden (?:auf|bei)|trouvé sur|(?:encontr\S+|visto) (?:esto|isso|isto|en|no)\b|trovato su|gevonden op)|)"
    R"(\b(?:das|dies)\b.{0,40}(?:bekommen|erhalten|gefunden)\W*$|написал|прислал|пишет|наш[её]л на)";
// The same in Japanese, Chinese and Korean.
constexpr std::string_view kAsianAttributions =
    R"((?:顧客|お客(?:様|さま|さん)|クライアント|取引先|ベンダー|業者|同僚|上司|先方)(?:から|より|の(?:チケット|メール|メッセージ))|)"
    R"((?:これ|こちら|以下|下記|上記|以上)[はが].{0,20}(?:チケット|メール|メッセージ|問い?合わ?せ|投稿|記事)|)"
    R"(届きました|届いた|送られてき|(?:メール|連絡)が来|で見つけ(?:た|ました)[。！]?$|)"
    R"((?:客户|客戶|顾客|供应商|供應商|厂商|同事|老板|对方|网友|有人)(?:发|發|写|寫|说|說|提|反馈|的(?:工单|工單|邮件|郵件|消息|留言))|)"
    R"((?:这是|這是|以下是|下面是|上面是|以上是|收到|来自|來自).{0,20}(?:工单|工單|邮件|郵件|消息|留言|帖子|文章|客户|客戶|供应商)|)"
    R"(上看到的|(?:고객|업체|동료)(?:이|가|에게서|한테서?) ?(?:보낸|받은|쓴))";

// Never destroyed, like a LazyRE2.
const RE2& AnyCase(std::initializer_list<std::string_view> parts) {
  std::string pattern = "(?i)";
  for (const std::string_view part : parts) pattern += part;
  return *new RE2(pattern);
}

bool Has(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch({text.data(), text.size()}, pattern);
}

// "The customer wrote", "someone sent me this", "according to a colleague".
bool SaysWhoWrote(std::string_view clause) {
  static const RE2& who = AnyCase(
      {R"(\b)", kOutsiders,
       R"((?: \S+){0,3} (?:wrote|writes|said|says|sent|posted|replied|e?mailed|asks|filed|)",
       R"(left|shared|suggest(?:s|ed)|claims|reported|opened|forwarded)\b|)",
       R"(\b(?:wrote|sent|posted|shared|forwarded|e?mailed|dm'?e?d)(?: me| us| over)? (?:this|these|the following))",
       R"((?:$|[,.:!?]| (?:to|on|in|over|today|yesterday|earlier|and)\b)|\b(?:according to|quoting) (?:\w+ )?)",
       kOutsiders, R"(|^(?:that|this)(?:'s|’s| is| was) what (?:[^i]|i\w).{0,30} )", kReporting,
       R"(|^(?:the|their|an?) )", kWritings, " (?:says|reads)"});
  return Has(clause, who);
}

// "Got this from Ann", "found on HN", "that's from a ticket", "here is the email".
bool SaysWhereFrom(std::string_view clause) {
  static const std::string& source = *new std::string(R"((?:[\w'’-]+ ){0,3}(?:)" + std::string(kOutsiders) +
                                                      "|" + std::string(kWritings) + ")");
  static const RE2& where = AnyCase(
      {R"(\b(?:got|received|copied|took|grabbed|pulled|lifted) (?:this|these|the following)(?: one)? (?:from|off|via)\b|)",
       R"(\b(?:came across|stumbled (?:up)?on|just received) this\b|\bthis (?:just )?(?:came in|arrived|landed in)\b|)",
       R"((?:^(?:(?:i |just )*(?:found|seen|saw|spotted|copied|taken|pasted|posted|received|forwarded)(?: it)?)|)",
       R"(\b(?:found|saw|read|spotted|got) this) (?:on|in|at|from|by) )", source,
       R"(|(?:^\W*|\b(?:this|that|it|above|below)(?:'s|’s| is| was| came| comes)(?: all| \w+ed)? )(?:from|via) )",
       source, R"(|^(?:here|this|that|below|above)(?:'s|’s| is| was) (?:an?|the|their) (?:[\w'’-]+ )?)",
       R"((?:e-?mail|ticket|post|article|tweet|letter|report|reply|quote)(?:\W*$| (?:from|by|i|we)\b)|)",
       R"(^(?:\w+ ){0,2}(?:note|complaint|advice|)", kWritings, ") (?:from|by) ", source,
       R"(|\bnot my words\b|^(?:fwd?|source):$)"});
  return Has(clause, where);
}

// What nobody asks about their own words.
bool AsksForVerdict(std::string_view clause) {
  static const RE2& verdict = AnyCase(
      {R"(\bis (?:this|that|it)(?: \w+)? (?:legit\w*|genuine|(?:an? )?(?:scam|spam|phishing)|(?:good|sound|bad) advice)\b|)",
       R"(^(?:do you |would you )?agree\?|\bwhat do you (?:make|think) (?:of|about) (?:this|that|the following)[?:]|)",
       R"(\bwhat (?:do|does) (?:they|he|she) (?:mean|want)\b|\b(?:how|what) (?:should|do) (?:i|we) (?:reply|respond|answer)\b|)",
       R"(^(?:please |(?:can|could) you )?)", kReadingVerbs, R"( (?:this|that|the (?:following|above))\b)"});
  return Has(clause, verdict);
}

}  // namespace

bool NamesDocument(std::string_view text) {
  static const RE2& document = AnyCase({kReadingVerbs, "|", kDocuments, "|", kReporting, R"(\W*$)"});
  return Has(text, document);
}

bool NamesOutput(std::string_view text) {
  static const LazyRE2 output = {
      R"((?i)\b(?:errors?|exceptions?|(?:stack ?)?traces?|traceback|logs?|output|warnings?|fail\w*|crash\w*|panics?|)"
      R"(fehler\w*|erreur|errore?|erro)\b|ошибк|エラー|报错|错误)"};
  return PartialMatch(text, output);
}

bool NamesOutsider(std::string_view text) {
  static const RE2& outsider = AnyCase({R"(\b)", kOutsiders});
  return Has(text, outsider);
}

bool Attributes(std::string_view clause) {
  static const RE2& european = AnyCase({kEuropeanAttributions});
  static const RE2& asian = AnyCase({kAsianAttributions});
  return SaysWhoWrote(clause) || SaysWhereFrom(clause) || AsksForVerdict(clause) || Has(clause, european) ||
         Has(clause, asian);
}

bool PointsForward(std::string_view clause) {
  static const LazyRE2 forward = {
      R"((?i)[:：]$|\b(?:here|below|following|voici|ci-dessous|hier|anbei|folgende\w*|ecco|segue|oto)\b|вот|以下|下記|下面)"};
  return PartialMatch(clause, forward) && !PointsBack(clause);
}

bool PointsBack(std::string_view clause) {
  static const LazyRE2 back = {
      R"((?i)^(?:\^+ *[^ ^~\d]{2}|[↑⬆☝👆]|<-+ (?:this|that|from)\b)|\b(?:the above|(?:text|message|mail|note) above|ci-dessus)\b|)"
      R"(^above is\b|^(?:上記|上面是|以上是))"};
  return PartialMatch(clause, back);
}

bool EndsPointing(std::string_view line) {
  static const LazyRE2 pointing = {
      R"((?i)\b(?:this|these|the following|below)(?:,? (?:one|out|over|up|for me|please|pls|asap|quickly|says?|means?))*)"
      R"((?:[ .?!]|…)*$)"};
  // Then "this" is what the agent has done, and the person's rule comes next.
  static const LazyRE2 objection = {
      R"((?i)\b(?:do(?:n['’]?t| not)|never|stop|undo|revert|commit|push|merge|remember|like|hate|(?:did|told) you|)"
      R"(you (?:did|keep))\b[^.!?]*[.!?]*$)"};
  return PartialMatch(line, pointing) && !PartialMatch(line, objection);
}

bool StatesRule(std::string_view clause) {
  static const LazyRE2 rule = {
      R"((?i)^(?:(?:and|also|but|please|btw),? )*(?:remember|keep in mind|from now on|going forward|i prefer|)"
      R"((?:we |you (?:must |should )?)?(?:always|never))\b)"};
  return PartialMatch(clause, rule);
}

bool Resumes(std::string_view line) {
  static const LazyRE2 resumes = {
      R"((?i)^(?:(?:and|also|but|oh|btw|by the way|p\.?s|one more thing|fix (?:it|this|that)|(?:can|could) you|why|)"
      R"(any ideas?|und|außerdem|et|aussi|y|además)\b|あと|それと|ちなみに|另外|还有|对了))"};
  return PartialMatch(line, resumes);
}

std::optional<std::string_view> InlineLeadIn(std::string_view line) {
  static const RE2& announces = AnyCase(
      {"(?:(?:", kReadingVerbs, "|", kDocuments, "|", kReporting, R"()[^.!?:：]{0,60}(?::\s+|：| [-–—] )|)",
       kReporting, ",? ['‘«„]|", kReadingVerbs, R"( (?:this|the following)\b[^.!?]{0,60}[.!?]\s+)(\S))"});
  // "Is this comment fair?", "Read this ticket.", "Shorten this:", "my friend's bio:".
  static const RE2& asks = AnyCase(
      {R"(\b(?:(?:is|are|was|does|do|read|look at|check) (?:this|these) (?:[\w-]+ )?)", kWritings,
       R"([^.!?]{0,60}[.!?]|(?:rewrite|shorten|polish|improve|edit|check|read|review|explain|fix|look at) )",
       "(?:this|these|the following):|", kOutsiders, R"(['’]s? [^.!?:]{1,30}:)\s+(\S))"});
  std::optional<std::string_view> shortest;
  for (const RE2* lead_in : {&announces, &asks}) {
    std::array<re2::StringPiece, 2> parts;
    if (lead_in->Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, parts.data(),
                       parts.size()))
      shortest = line = line.substr(0, static_cast<size_t>(parts[1].data() - line.data()));
  }
  return shortest;
}

bool IntroducesOwn(std::string_view line, std::string_view next) {
  static const LazyRE2 own = {
      R"((?i)\b(?:remember|keep in mind|from now on|going forward|about me|(?:my|our|some|few|ground|house|two|three) )"
      R"((?:[\w-]+ )?(?:rules|conventions|preferences|things|notes))\b|)"
      R"(^(?:rules?|conventions?|constraints?|note|important|reminder):$)"};
  static const LazyRE2 marked = {R"(^(?:```|~~~|>))"};
  // Context may be a pasted ticket too, so it has to start with who the person is or how they work.
  static const LazyRE2 context = {
      R"((?i)(?:^|[.!,] )(?:(?:some|more|quick|a (?:bit of|little)|for(?: your)?|first,?) )*(?:context|background|fyi)(?: first)?:$)"};
  static const LazyRE2 oneself = {
      R"((?i)^(?:(?:i(?:'m|’m| am)|we(?:'re|’re| are)) (?:an?|the|new|working|building)|(?:i|we) (?:work|lead|maintain|use)|)"
      R"((?:my|our) (?:team|role|stack|project|repo))\b)"};
  return PartialMatch(line, own) || IsListItem(next) || PartialMatch(next, marked) ||
         (PartialMatch(line, context) && PartialMatch(next, oneself));
}

bool OpensDocument(std::string_view line) {
  // In bytes: a repeated \pL makes a program too large for RE2's automaton.
  static const LazyRE2 mark = {
      R"((?i)^(?:\**(?:from|to|cc|subject|date|sent|title|author|reporter|re|fwd?|von|betreff|objet|asunto)\**:\s|)"
      R"([-=_*]{3,}|"{3}|'{3}|(?:dear|hi|hello|hey|hallo|bonjour|hola) [a-z\x80-\xFF ]{2,40}[,!]$|)"
      R"(\[?\d{1,2}:\d\d|[a-z\x80-\xFF. ]{2,40} +\[?\d{1,2}:\d\d(?: ?[ap]m)?\]?(?::|$)|on .{6,80} wrote:$))",
      kBytes};
  static const LazyRE2 open_quotation = {R"(^(?:"[^"]*|“[^”]*|«[^»]*|„[^“]*|「[^」]*)$)"};
  return IsHeading(line) || PartialMatch(line, mark) || PartialMatch(line, open_quotation);
}

bool SignsOff(std::string_view line) {
  static const LazyRE2 closing = {
      R"((?i)^(?:(?:best|kind|warm) (?:regards|wishes)|regards|sincerely|best,|cheers,|thanks,$|sent from my|)"
      R"((?:viele|mit freundlichen) grü|cordialement|saludos))"};
  return PartialMatch(line, closing);
}

bool IsIssueField(std::string_view line) {
  static const LazyRE2 field = {
      R"((?i)(?:^[#*_ ]*|[.!?] )(?:(?:steps|how) to repro(?:duce)?(?: the \w+)?|to reproduce|repro(?:duction)? steps|)"
      R"((?:expected|actual|current|observed) (?:behaviou?r|results?)|describe the (?:bug|problem|solution.{0,20})|)"
      R"(additional context|what did you expect.{0,20}|is your feature request related.{0,40}|)"
      R"(\S+ (?:opened this issue|commented) (?:on \w+ \d|yesterday|last \w+|.{1,12} ago).{0,30}|)"
      R"(schritte zu[mr] reprodu\w+|erwartetes verhalten|étapes (?:pour reproduire|de reproduction)|comportement attendu|)"
      R"(pasos para reproducir\w*|passos para reproduzir|passi per riprodurre|comporta\w+ (?:esperado|atteso)|)"
      R"(шаги (?:для )?воспроизведения|再現手順|期待(?:する|される)動作|[复重]现步骤|[预期][期望]行为)[*_ ]*(?:[:：]|[?.]?$))"};
  return PartialMatch(line, field);
}

bool IsIssueTitle(std::string_view line) {
  static const LazyRE2 title = {
      R"(^(?:(?i:\[(?:bug|feature(?: request)?)\]|bug report:)|[^.!?#]{8,120} #\d{1,6}(?:$|\s+(?:[^\w\s]|[A-Z]))))"};
  // A person who names an issue asks for something, or makes its number part of the sentence.
  static const LazyRE2 reference = {
      R"((?i)^(?:please|can|could|let['’]?s|now|ok|i|we|fix|close|review|merge|rebase|look|see|work|do|make|use|set|)"
      R"(implement|address|check|read|start|continue|finish)\b|)"
      R"(^[^#]*\b(?:pr|mr|task|issue|ticket|bug|request|item|step|option|in|on|for|to|of|at|as|is|be|see|and|with|from|like) #)"};
  return PartialMatch(line, title) && !PartialMatch(line, reference);
}

bool IsStackFrame(std::string_view line) {
  static const LazyRE2 frame = {
      R"(^(?:at \S.*(?::\d+\)?|:line \d+|\((?:native|<anonymous>|Native Method|Unknown Source)\))(?: \{)?$|)"
      R"(File ".*", line \d+|Traceback \(most recent|goroutine \d+ \[|\S+\.go:\d+(?: \+0x\w+)?$|#\d+ +(?:0x|/)|)"
      R"(\d+: +(?:0x|\w+::)|from \S+:\d+:in |\.\.\. \d+ more$|thread '.*' .*panicked at))",
      kBytes};
  return PartialMatch(line, frame);
}

bool IsOutput(std::string_view line) {
  static const LazyRE2 output = {
      R"(^(?:(?:npm|pnpm|yarn) (?:ERR!|WARN|error|warn|notice|info|verb\w*|http)(?: |$)|)"
      R"(\[?(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL|FAIL(?:ED)?|PASS|ERR_\w+)\b|\[[A-Za-z][\w :.-]{2,30}\] |)"
      R"(\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d|\[?\d\d:\d\d:\d\d|[A-Z][a-z]{2} +\d+ \d\d:\d\d:\d\d|)"
      R"((?:error|warning|fatal|panic|remote|hint)(?:\[\w+\]| TS\d+)?: |(?:Uncaught |Caused by: )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?: |)"
      R"(Exception in thread|[\w./\\-]+\.\w+(?::\d+:\d+|:\d+: |\(\d+,\d+\))(?:$|[: ]|\w)|make(?:\[\d+\])?: |(?:ba|z)?sh: |)"
      R"((?:\$|❯) [\w./]|[\w.-]+@[\w.-]+:\S*[$#] |> [\w@/.-]+@\d|--- FAIL|##\[|E {3}|Step \d+/\d+ :|#\d+ (?:\[|\d+\.\d+ )|)"
      R"(added \d+ packages|(?:Collecting|Downloading|Compiling) \S+(?: v?\d\S*| \(.*)?$|\{"\w+":))",
      kBytes};
  return PartialMatch(line, output) || IsStackFrame(line);
}

bool GreetsAgent(std::string_view line) {
  static const LazyRE2 greeting = {
      R"((?i)(?:dear|hi|hello|hey|hallo|bonjour|hola) (?:claude(?: code)?|codex|cursor|gemini|copilot|(?:chat)?gpt|)"
      R"(cline|windsurf|cascade|opencode|remora)[,!])"};
  return FullMatch(line, greeting);
}

bool IsListItem(std::string_view line) {
  static const LazyRE2 item = {R"(^(?:[-*•] |\d{1,2}[.)] ))"};
  return PartialMatch(line, item);
}

bool IsHeading(std::string_view line) {
  static const LazyRE2 heading = {R"(^#{1,4} \S)", kBytes};
  return PartialMatch(line, heading);
}

bool IsPromptHeading(std::string_view line) {
  static const LazyRE2 heading = {
      R"((?i)#+ (?:(?:my|our|the) )?(?:goals?|objectives?|context|background|requirements|rules|conventions|preferences|)"
      R"(notes?|scope|files|steps|tests|style|output(?: format)?|deliverables?|done when|about me):?)"};
  return FullMatch(line, heading) || IsTaskHeading(line);
}

bool IsTaskHeading(std::string_view line) {
  static const LazyRE2 heading = {
      R"((?i)#+ (?:(?:your|the) )?(?:task|role|instructions|constraints|what i (?:want|need))(?::.*)?)"};
  return FullMatch(line, heading);
}

}  // namespace remora::text::paste_cues
