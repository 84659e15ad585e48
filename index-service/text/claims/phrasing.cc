#include "index-service/text/claims/phrasing.h"

#include <re2/re2.h>

#include <array>
#include <deque>

namespace remora::claims {
namespace {

struct Rewrite {
  const char* pattern;  // Case does not matter.
  const char* replacement;
};

// Applied in order. "\b" knows ASCII letters only.
constexpr auto kRewrites = std::to_array<Rewrite>({
    {"’", "'"},
    // Interjections.
    {R"((^|[.!?,] )(?:(?:no|nope|wrong|actually|stop|wait|look|listen|hey|oh|ok|okay|yes|yeah|well|sorry|again|)"
     R"(dude|man|god|remember|reminder|note|nein|non|não|nee|nie|нет|いいえ|いや|不对?|)"
     R"((?:that'?s|that is|this is) (?:wrong|not (?:right|it|what i \w+(?: for)?)))(?: no)* ?[,.:!、]+ ?)+)",
     R"(\1)"},
    {R"(^(?:no )+(don'?t|do not|never|stop|use|we|i)\b)", R"(\1)"},
    // Rebukes, and what only frames a rule.
    {R"(\b(?:u+gh+|a+rgh+|hm+|ffs|wtf|jeez|sigh|come on|seriously|damn(?: ?it)?|pls|plz|thanks|thank you|)"
     R"(how (?:many times|often)(?: (?:do|did|have|must) i(?: have to| need to)? (?:tell|told|say|said|ask|remind|repeat)\w*)"
     R"((?: you| this| it| myself)?)?|for the (?:last|second|third|\w+th) time|once (?:again|more)|)"
     R"((?:(?:as|like|didn't|did) )?i(?:'ve| have)?(?: already| just| literally| keep)? )"
     R"((?:(?:told|tell|telling|asked) you|said|saying)(?: (?:before|already|earlier|twice|\w+ times)\b)?|)"
     R"((?:don't|do not|never) forget|remember (?:to|that)|you (?:forgot|failed) to|)"
     R"(why (?:didn't|don't|haven't|aren't|won't|(?:did|do|have|are) you not|not)(?: you)?|you (?:didn't|did not|haven't)|)"
     R"(by the way|btw|from now on|from here on|going forward|in (?:the )?future|next time|as a rule|make sure|be sure|)"
     R"(go(?:ing)? with|(?:(?:in|for|on) )?(?:this|our) (?:project|repo|repository|codebase)|these days|any ?more|)"
     R"(ever again|at all|changed my mind|change of plans?|(?:can|could|would) you|)"
     R"(ab (?:jetzt|sofort)|von nun an|ich hab\w* (?:dir )?(?:doch |schon )*gesagt|a partir de (?:ahora|agora)|)"
     R"(de ahora en adelante|de agora em diante|por favor|(?:ya )?te (?:dije|he dicho)|(?:eu )?(?:já )?te disse|)"
     R"(je t'ai (?:déjà )?dit|s'il (?:te|vous) pla[iî]t|d'ora in (?:poi|avanti)|per favore|ti ho (?:già )?detto(?: di)?|)"
     R"(vanaf nu|od teraz)\b|[àa] partir de maintenant|с этого момента|я же (?:говорил|сказал|просил)а?|)"
     R"(必ず|常に|絶対|今後|これから|私|僕|请|永远|始终|总是|一律|以后|从现在(?:开始|起)|我说过了?|我们?)",
     " "},
    {R"(\b(?:for now|(?:just )?this (?:once|time))\b)", " when temporary "},
    {R"(\b(?:(?:don't|do not|no longer) (?:need to|have to|always)|no need (?:to|for)|needn't)\b)",
     " may dont "},
    {R"(\b(?:why (?:did|do|are|would|have) you(?: keep| still)?|you keep|\w+n't(?: stand)?|no (?:longer|more)|stop with)\b)",
     " dont "},
    {R"(\b(dont|not) +just\b)", R"(\1 only)"},
    {R"(\b(?:stop|quit) (\w+ing)\b)", R"( dont \1)"},
    {R"(\byou(?:'re| are)? (\w+(?:ed|ing)\b[^,;!?]*) again\b)", R"( dont \1)"},
    {R"(\b(?:(?:you|we)(?: can| may|(?:'re| are) (?:allowed|free) to)|feel free to|go ahead and|it(?:'s| is) (?:ok|okay|fine) to|)"
     R"((?:is|are) (?:ok|okay|fine)|as well)\b)",
     " may "},
    // Choices.
    {R"(\b(?:switch|switched|migrated|moved) from (.+?) to\b)", R"(, not \1, use )"},
    {R"(\b(?:we(?:'re| are) on|we(?:'ve| have)? (?:switched|moved|migrated) to|(?:let's )?switch to)\b)",
     " use "},
    {R"((\b(?:prefer|like)\w* .+?) (?:over|more than|better than) )", R"(\1, not )"},
    {R"(\b(?:instead of|rather than|(?:an)?statt|anstelle(?: von)?|en (?:vez|lugar) de|au lieu de|plutôt que|)"
     R"(em vez de|ao invés de|invece di|al posto di|in plaats van|zamiast)\b|вместо|而不是)",
     ", not "},
    {R"(([^\p{Hiragana}、。]+)(?:ではなく|じゃなく|の代わりに|より))", R"(, not \1, use )"},
    {R"(\b(?:and|but) (not|never|dont|do not|always)\b| (?:sondern|sino|а) )", R"(, \1 )"},
    {R"(\bn'(\pL))", R"( ne \1)"},
    {R"(\b(ne \pL+) plus\b)", R"(\1)"},
    // Japanese and Chinese.
    {R"((?:使用|改用|使[いうえおっわ])|用 ?([a-z]))", R"( use \1)"},
    {"ない|ません|禁止|嫌い|不[要能再准许得]?|别|勿|讨厌", " dont "},
    {R"(\p{Hiragana}+)", " "},
});

}  // namespace

std::string InPlainWords(std::string text) {
  static const auto* const patterns = [] {
    auto* compiled = new std::deque<RE2>;
    for (const Rewrite& rewrite : kRewrites) compiled->emplace_back(std::string("(?i)") + rewrite.pattern);
    return compiled;
  }();
  for (size_t i = 0; i < kRewrites.size(); ++i)
    RE2::GlobalReplace(&text, (*patterns)[i], kRewrites[i].replacement);
  return text;
}

}  // namespace remora::claims
