#include "index-service/text/statements/phrases.h"

#include <algorithm>

namespace remora::text::statements {
namespace {

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a language's phrases may take several lines.
constexpr auto kPhrases = std::to_array<Phrases>({
    {Cue::kAlways,
     {"always|at all times|in general|as a rule|generally|by default|consistently|without exception|"
      "in all cases",
      "immer|stets|grundsätzlich|generell|ausnahmslos|prinzipiell|standardmäßig",
      "siempre|por norma|como regla|en general|sin excepción|por defecto",
      "toujours|systématiquement|en général|en règle générale|sans exception|par défaut",
      "sempre|di regola|in generale|di norma|senza eccezioni",
      "sempre|via de regra|em geral|por padrão|sem exceção",
      "altijd|standaard|in het algemeen|in principe|zonder uitzondering",
      "zawsze|z zasady|generalnie|domyślnie|bez wyjątku",
      "всегда|обязательно|как правило|по умолчанию|без исключений", "必ず|常に|いつも|原則|基本的に|例外なく",
      "总是|始终|永远|一律|一定要|务必|默认|原则上"}},
    {Cue::kNever,
     {"never|ever|under no circumstances|at no point", "nie|niemals|auf keinen fall|keinesfalls",
      "nunca|jamás|bajo ningún", "jamais|en aucun cas", "mai|in nessun caso",
      "nunca|jamais|em hipótese alguma", "nooit|in geen geval", "nigdy|pod żadnym",
      "никогда|ни в коем случае", "絶対|決して|二度と|一切", "永远不|绝对不|绝不|千万不|千万别|从不|从来不"}},
    {Cue::kHenceforth,
     {"from now on|from here on|going forward|moving forward|in future|in the future|for the future|"
      "next time|henceforth|anymore|any more|ever again|for good|future sessions|no more",
      "ab jetzt|ab sofort|von nun an|künftig|zukünftig|in zukunft|nächstes mal|nächsten mal|nie wieder",
      "a partir de ahora|de ahora en adelante|en adelante|desde ahora|en el futuro|próxima vez|"
      "no vuelvas a",
      "désormais|dorénavant|à partir de maintenant|à l'avenir|prochaine fois|plus jamais",
      "d'ora in poi|da ora in|d'ora in avanti|da adesso|in futuro|prossima volta|mai più",
      "a partir de agora|de agora em diante|daqui pra frente|daqui para|no futuro|próxima vez|"
      "nunca mais",
      "voortaan|vanaf nu|in de toekomst|volgende keer|in het vervolg|nooit meer",
      "od teraz|od dziś|odtąd|w przyszłości|na przyszłość|następnym razem",
      "впредь|отныне|с этого момента|в дальнейшем|на будущее|в следующий раз|больше не|в будущем",
      "今後|これから|以後|以降は|次から|次回から", "以后|今后|从现在|往后|下次|从今"}},
    {Cue::kWhenever,
     {"whenever|every time you|each time you|any time|anytime|when you|if you ever|after every|"
      "after each|before every|before each|before any|after any|when writing|when adding|when creating|"
      "when making|when working",
      "wenn du|jedes mal wenn du|vor jede*|nach jede*|bei jede*",
      "cada vez que|siempre que|antes de cada|después de cada",
      "chaque fois que tu|quand tu|avant chaque|après chaque|dès que tu",
      "ogni volta che|prima di ogni|dopo ogni",
      "sempre que|toda vez que|antes de cada|antes de todo|depois de cada",
      "als je|telkens|voor elke|na elke|voor iedere", "za każdym razem|przed każd*|po każd*",
      "каждый раз|перед кажд*|после кажд*", "たびに|ときは|時は|際は|たら必ず", "每次|每当|凡是"}},
    {Cue::kCommanding,
     {"^always|^never|^dont ever|^do not ever|you should always|you should never|we should always|"
      "we should never|must always be|must never be|you must always|you must never|you always have|"
      "sure to always|sure to never|sure you always|sure you never",
      "^immer|^nie|^niemals|bitte immer|bitte nie|wir immer|wir nie|sollst nie|sollst immer|muss immer|"
      "müssen immer|verwende immer|benutze immer|nutze immer|schreib immer|schreibe immer",
      "^nunca|^jamás|usa siempre|siempre usa|siempre usamos|utiliza siempre|ejecuta siempre|"
      "escribe siempre|siempre deben",
      "^toujours|^jamais|^ne jamais|utilise toujours|utilisez toujours|lance toujours|écris toujours|"
      "faut toujours|faut jamais|doivent toujours|utilise jamais",
      "^mai|usa sempre|usare mai|usiamo sempre|esegui sempre|scrivi sempre|devi sempre|fare mai",
      "^nunca|^jamais|sempre use|use sempre|sempre usa|sempre rode|sempre escreva|sempre faça",
      "^altijd|^nooit|gebruik altijd|gebruik nooit|schrijf altijd|draai altijd|moet altijd",
      "^zawsze|^nigdy nie", "^всегда|^никогда не", "^必ず|^常に|^絶対に|は必ず|に必ず",
      "^永远|^始终|^一律|^绝对不|^千万|^禁止"}},
    {Cue::kLookalike,
     {"im a bit|im a little|i am a bit|i am a little|im the only|im the one|never mind|never seen|"
      "never heard|never had|never been|never got|never gets|never saw|never thought|never knew|"
      "never used|never did|never called|never fires|never runs|never returns|never shows|never reaches|"
      "never finishes|never worked|never released|never figured|ive never|i never said|i never asked|"
      "it never|it always|is always|is never|was never|always fail*|always crash*|always returns|"
      "always shows|always gets|always get|always got|always times|always the|always been|always happy|"
      "always good|we always get|we never got|keep getting|keep seeing|keep hitting",
      "noch nie|immer noch|schon immer|immer wieder|nie gesehen",
      "nunca había|nunca he|siempre falla|siempre devuelve|siempre da|siempre sale",
      "toujours pas|jamais vu|plante toujours|échoue toujours|renvoie toujours|est toujours",
      "mai visto|va sempre in|fallisce sempre|dà sempre",
      "nunca vi|sempre falha|sempre dá|sempre retorna|sempre chega", "nog nooit|nog altijd|loopt altijd",
      "zawsze pada|zawsze zwraca|nigdy nie widzia*", "всегда падает|всегда возвращает|никогда не видел*",
      "必ず落ち|必ず失敗|いつも失敗|常にnull", "总是报错|总是失败|总是超时|从来没"}},
    {Cue::kEvery,
     {"every|all|any|each|everywhere|anywhere|everything|anything|only|across|throughout|all over",
      "jede*|alle|alles|überall|nirgend*|nur|ausschließlich",
      "cada|todo|todos|todas|ningún|ninguna|solo|cualquier",
      "chaque|tous|toutes|tout|partout|aucun*|uniquement|seulement",
      "ogni|tutti|tutte|tutto|ovunque|nessun*|solo", "cada|todo|toda|todos|todas|tudo|nenhum*|só|qualquer",
      "elke|iedere|alle|alles|overal|nergens|alleen", "każd*|wszystk*|wszędzie|tylko|wyłącznie|żadn*",
      "кажд*|все|везде|только|любой|любые|никаких", "すべて|全て|全部|だけ|のみ",
      "所有|每个|全部|任何|只用|都"}},
    {Cue::kProject,
     {"this repo*|this project|this codebase|the codebase|our codebase|the project|the repo|our repo|"
      "this team|our team|the team|around here|whole app|whole project|project wide",
      "diesem projekt|diesem repo*|bei uns|ganzen projekt|ganze repo|unserem code|im team",
      "este proyecto|este repo*|el proyecto|nuestro equipo|el repo",
      "ce projet|ce repo|ce dépôt|chez nous|le projet|notre équipe",
      "questo progetto|questo repo*|da noi|il progetto|nel progetto",
      "neste projeto|nesse projeto|neste repo*|nesse repo*|o projeto|no projeto",
      "dit project|deze repo*|bij ons|hele project", "tym projekcie|tym repo*|u nas|w projekcie|całym",
      "этом проекте|этом репо*|у нас|в проекте|нашем проекте",
      "このプロジェクト|このリポジトリ|うちは|うちで|うちの|チームで",
      "这个项目|本项目|我们项目|这个仓库|项目里|项目中|我们团队"}},
    {Cue::kConvention,
     {"convention*|policy|^rule|a rule|the rule is|our rule|house style|guideline*|principle*|"
      "best practice*|standard|forbidden|banned|not allowed|off limits|mandatory|deprecated|belong*|"
      "unacceptable|not acceptable|source of truth|anti pattern*|antipattern*",
      "konvention*|regel|verboten|tabu|pflicht|gehört|gehören|gilt",
      "convención|norma|regla|prohibid*|obligatori*",
      "convention|règle|interdit*|obligatoire*|proscrit*|banni*", "convenzione|regola|vietat*|obbligatori*",
      "convenção|regra|proibid*|obrigatóri*|padrão", "conventie|afspraak|verboden|verplicht|hoort|horen",
      "konwencj*|zasada|zakaz*|zabronion*|obowiązk*|nie wolno", "правило|соглашение|запрещ*|нельзя|принято",
      "禁止|ルール|規約|厳禁|方針|必須|統一", "禁止|规范|约定|规定|严禁|不允许|不准|统一"}},
    {Cue::kWe,
     {"we|our|ours|weve|^were", "wir|unser*|uns", "nosotros|nuestr*|tenemos|hacemos", "^on|nous|notre|nos",
      "noi|nostr*|facciamo|abbiamo", "nós|noss*|a gente|temos", "we|wij|ons|onze", "nas|nasz*|mamy|robimy",
      "мы|наш*|нас", "私たち|うち|弊社", "我们|咱们"}},
    {Cue::kWeDo,
     {"we always|we never|we use|we only|we dont use|we do not use|we dont do|we dont allow|"
      "we dont support|we dont commit|we no longer|we keep|we prefer|we require|we follow|we write|"
      "we store|we deploy|we run|we squash|we indent|we target|we support|we name|we call|^were on|"
      "we are on|^were using|we are using|project uses|repo uses|team uses|codebase uses",
      "wir nutzen|wir benutzen|wir verwenden|wir nehmen|wir schreiben|nutzen wir|verwenden wir|"
      "benutzen wir|machen wir|speichern wir",
      "usamos|utilizamos|escribimos|guardamos|se usa|trabajamos con",
      "on utilise|on n'utilise|nous utilisons|on écrit|on ne fait|on stocke|on est sur",
      "usiamo|utilizziamo|si usa|scriviamo|salviamo",
      "usamos|utilizamos|a gente usa|a gente não usa|escrevemos|aqui é",
      "we gebruiken|wij gebruiken|gebruiken we|we doen|doen we|schrijven we",
      "używamy|korzystamy|piszemy|trzymamy|się używa|stosujemy", "используем|пишем|храним|не делаем",
      "を使っています|を使ってる|を使っている|を採用して",
      "我们用|我们使用|我们不用|我们只用|统一用|我们都用"}},
    {Cue::kDont,
     {"^dont|^do not|and dont|and do not|but dont|avoid|refrain from|you shouldnt|you should not|"
      "must not|mustnt|not to|^you cant|i dont want|we dont want|we shouldnt|we should not",
      "^kein*|bitte kein*|bitte nicht|^nicht|vermeide*|darfst|sollst nicht|verwende kein*|benutze kein*",
      "no uses|no hagas|no pongas|no toques|no añadas|no agregues|no escribas|no subas|evita|nada de|"
      "no quiero",
      "^ne|^n'utilise|évite*|^pas de|je ne veux",
      "non usare|non fare|non mettere|non toccare|non aggiungere|non scrivere|evita|^niente|non voglio",
      "não use|não usa|não faça|não coloque|não mexa|não adicione|evite|nada de|não quero",
      "^geen|gebruik geen|vermijd|^niet|mag niet|mag je",
      "nie używaj|nie rób|nie dodawaj|nie pisz|nie ruszaj|unikaj|nie chcę",
      "не используй*|не надо|не нужно|не делай*|не добавляй*|не трогай*|не пиши*|избегай*",
      "ないで|するな|使うな|避けて|ダメ|だめ|いけません", "不要|别用|^别|不许|不能|避免|不得"}},
    {Cue::kStop,
     {"stop adding|stop using|stop doing|stop being|stop making|stop putting|stop writing|stop creating|"
      "stop asking|stop saying|stop trying|^quit|enough with|knock it off",
      "hör auf|hört auf|lass das|schluss mit|nicht ständig|nicht dauernd|nicht immer",
      "deja de|para de|basta de", "arrête de|arrête d'|arrêtez de|cesse de", "smettila|smetti di|basta con",
      "pare de|para de|chega de", "stop met|hou op|houd op", "przestań|skończ z",
      "перестань*|хватит|прекрати*", "のやめて|のはやめて|のをやめて", "别再|不要再|别老|别总"}},
    {Cue::kNot,
     {"not|no|dont|doesnt|isnt|arent|cant|shouldnt|without|nothing", "nicht|kein*|ohne|nichts",
      "no|sin|ni|nada", "pas|sans|rien", "non|senza|niente", "não|sem|nem", "niet|geen|zonder", "nie|bez",
      "не|без|нет", "ない|ません|なし", "不|没|别"}},
    {Cue::kMust,
     {"must|have to|has to|needs to|need to|required|make sure|be sure|ensure",
      "muss|müssen|musst|darf|dürfen|braucht", "debe*|tiene que|tienen que|hay que|asegúrate",
      "doit|doivent|dois|il faut|assure toi", "deve|devono|devi|bisogna|va sempre|vanno",
      "deve|devem|tem que|têm que|precisa*", "moet|moeten|zorg dat|zorg ervoor",
      "musi|muszą|musisz|trzeba|należy", "долж*|нужно|надо", "こと$|なければ|必要|ように", "必须|需要|确保"}},
    {Cue::kShould,
     {"should|shouldnt|ought|supposed to", "soll*", "debería*", "devrai*", "dovre*", "deveria*", "zou|zouden",
      "powin*", "следует|стоит", "べき", "应该|应当"}},
    {Cue::kInstead,
     {"instead|rather than|, not|, use|, just use|in favor of|in favour of|and not",
      "statt|anstatt|stattdessen|sondern|, nicht", "en vez de|en lugar de|sino|, usa",
      "au lieu de|plutôt que|à la place|, pas|, utilise", "invece|al posto di|anziché|, non|, usa",
      "em vez de|ao invés de|no lugar de|, use", "in plaats van|, niet|, geen|, gebruik",
      "zamiast|a nie|, używaj", "вместо|а не|, используй", "ではなく|じゃなく|代わりに",
      "而不是|而非|改用|代替|,用"}},
    {Cue::kUse,
     {"^use|^prefer|always use|never use|dont use|not use|only use|to use|should use|just use|^stick to|"
      "^keep|go through|goes through|goes in|go in|live in|lives in",
      "verwende*|benutz*|nutze*|nimm", "usa|uses|utiliza|usar", "utilise*", "usa|usare|utilizza",
      "use|usa|usar|utilize", "gebruik", "używaj|użyj|stosuj|korzystaj", "используй*|пользуйся",
      "使って|使う|使わ|使用", "使用|用"}},
    {Cue::kProviso,
     {"without asking|without my|without checking|without permission|without telling|unless|before you|"
      "before committing|before pushing|before merging|before a commit|until i|only when|only if|"
      "only after|ask me|ask first|ask before|check with me|by hand|manually|directly",
      "ohne zu fragen|ohne rückfrage|bevor du|frag mich|außer|von hand|direkt|vor dem commit",
      "sin preguntar*|a menos que|antes de|pregúntame|a mano|directamente",
      "sans demander|sans me|sauf si|avant de|demande moi|à la main|directement",
      "senza chieder*|a meno che|prima di|chiedimi|a mano|direttamente",
      "sem perguntar|a menos que|antes de|me pergunt*|na mão|direto|diretamente",
      "zonder te vragen|tenzij|voordat|vraag eerst|met de hand|rechtstreeks",
      "bez pytania|chyba że|zanim|zapytaj|ręcznie|bezpośrednio",
      "без спроса|без разрешения|прежде чем|перед|спрашивай|вручную|напрямую",
      "勝手に|前に|確認して|直接|手で", "之前|先问|未经|除非|直接|手动|擅自"}},
    {Cue::kConduct,
     {"answers|replies|responses|explanations|summaries|apolog*|emoji*|concise|verbose|brief|terse|"
      "guess|guessing|assume|assuming|flatter*|praise|preamble|jargon|tone|ask me|asking|lie|claim|"
      "permission",
      "antworten|antworte|erklärungen|entschuldig*|emoji*|frag mich",
      "respuestas|responde|respóndeme|explicaciones|disculp*|emoji*|pregúntame",
      "réponses|réponds|explications|excuser|emoji*|demande moi",
      "risposte|rispondi*|spiegazioni|scusar*|emoji*|chiedimi",
      "respostas|responda|explicações|desculp*|emoji*", "antwoorden|antwoord|uitleg|excuses|emoji*",
      "odpowiedzi|odpowiadaj|wyjaśnie*|przeprasza*|emoji*", "ответы|отвечай*|объяснени*|извиня*|эмодзи",
      "回答|返答|返事|説明は|絵文字|敬語", "回答|回复|解释|道歉|表情|废话"}},
    {Cue::kCraft,
     {"commits|commit message*|committing|prs|branches|to main|to master|force push|comments|docstrings|"
      "imports|exports|dependencies|migrations|secrets|credentials|naming|names|linter|formatter|mocks|"
      "types|tabs|functions|variables|hardcod*|hard cod*|camelcase|scripts|components|timestamps|"
      "absolute|relative",
      "commits|commit message*|kommentare|abhängigkeiten|migrationen|auf main|variablen*|funktionen",
      "commits|comentarios|dependencias|migraciones|a main|nombres|funciones",
      "commits|commentaires|dépendances|migrations|sur main|noms|fonctions",
      "commenti|dipendenze|migrazioni|su main|nomi|funzioni",
      "commits|comentários|dependências|migrações|na main|nomes|funções",
      "commits|commentaar|dependencies|migraties|naar main|namen|functies",
      "commit*|komentarz*|zależności|migracj*|do main*|nazwy|funkcje",
      "коммит*|комментари*|зависимост*|миграци*|в main|имена|функции",
      "コミット|コメント|依存|マイグレーション|命名|変数名", "提交|注释|依赖|迁移|命名|变量名"}},
    {Cue::kTold,
     {"i told you|ive told you|i already told you|told you|i said|ive said|i already said|keep telling|"
      "keep saying|how many times|didnt i|you keep|you always|for the last time|i asked you|didnt ask|"
      "you again|again with|you forgot|as i mentioned|supposed to use",
      "gesagt|wie oft|schon wieder|du sollst", "te dije|te he dicho|ya te|cuántas veces|otra vez",
      "je t'ai dit|déjà dit|combien de fois|encore une fois",
      "ti ho detto|già detto|avevo detto|quante volte|di nuovo",
      "já falei|já disse|te falei|eu disse|quantas vezes|de novo", "ik zei|gezegd|hoe vaak|alweer",
      "mówiłem|mówiłam|ile razy|znowu|prosiłem", "говорил*|сказал*|сколько раз|опять|просил*",
      "言った|言いました|何度も|何回", "说过|说了|多少次|怎么又"}},
    {Cue::kWhyYou,
     {"why did you|why are you|why would you|why do you|why didnt you|why arent you|why have you|"
      "why you|whyd you|why is there|who told you|who said|what are you doing|did you just",
      "warum hast du|wieso hast du|wieso denn|warum benutzt du|warum machst du",
      "por qué usaste|por qué has|por qué usas|por qué hiciste",
      "pourquoi tu|pourquoi as tu|pourquoi avoir|pourquoi t'as", "perché hai|perché usi",
      "por que você|por que vc|por que usou", "waarom heb je|waarom gebruik je|waarom doe je",
      "dlaczego użył*|czemu użył*|po co", "зачем ты|почему ты", "なんで|なぜ|どうして",
      "你为什么|为什么用|为啥用|怎么用了"}},
    {Cue::kRejection,
     {"^no ,|^no$|^no no|^no i|^no we|^no you|^no thats|^no the|^no it|^no dont|^no use|^no not|^nope|"
      "^nah|^wrong|^actually|^wait|^ugh|^argh|^stop|^not|^hold on|wtf|ffs|thats not|that is not|"
      "this is not|thats wrong|is wrong|incorrect|not what i|i meant|^undo|^revert|the wrong|"
      "absolutely not|misunderst*|dont like|not right|not quite",
      "^nein|^nee|^falsch*|^halt|^stopp|stimmt nicht|so nicht|nicht gemeint|rückgängig",
      "^no ,|^no$|^que no|^mal|^espera|eso no|así no|no es eso|incorrecto|deshaz",
      "^non|^faux|^attends|pas ça|pas ce que|mauvais*|annule",
      "^no ,|^no$|^aspetta|sbagliat*|non è quello|non così|annulla",
      "^não ,|^não$|^pera|errad*|não é isso|não foi isso|desfaz",
      "^nee|^fout|^wacht|verkeerd*|klopt niet|niet wat ik",
      "^nie ,|^nie$|^źle|^czekaj|nie tak|nie o to|cofnij",
      "^нет|^стоп|^погоди|неправильно|неверно|не то|не так|откати",
      "^いや|^いいえ|違う|違い|ちがう|そうじゃな|戻して", "^不对|^不是|^不,|错了|^等等|撤销|不是这"}},
    {Cue::kFailure,
     {"still|didnt work|doesnt work|not working|does not work|did not work|isnt working|same error|"
      "same issue|same problem|same thing|no change|nothing changed|nothing happens|you broke|broken|"
      "worse|no luck|didnt help|didnt fix|not fixed|fail*|you missed|you didnt|you removed|you deleted|"
      "dont see",
      "immer noch|weiterhin|geht nicht|funktioniert nicht|gleicher fehler|kaputt|schlimmer|nicht mehr",
      "sigue|todavía no|no funciona|mismo error|peor|roto",
      "toujours pas|marche pas|fonctionne pas|même erreur|pire|cassé*",
      "ancora|non funziona|non va|stesso errore|peggio|rotto",
      "ainda não|continua|não funcion*|mesmo erro|pior*|quebr*",
      "nog steeds|werkt niet|zelfde fout*|erger|kapot",
      "nadal|dalej nie|wciąż|nie działa|ten sam błąd|gorzej",
      "всё ещё|всё равно|по прежнему|не работает|не помогло|та же ошибка|хуже|слома*",
      "直ってない|直っていない|動かない|動きません|同じエラー|変わらない|まだ出",
      "还是|不行|没用|仍然|同样的错|更糟|没变"}},
    {Cue::kPrefer,
     {"i prefer|id prefer|i much prefer|i really prefer|i strongly prefer|i generally prefer|"
      "i now prefer|id rather|i would rather|much rather|i like|i love|i hate|i dislike|i dont like|"
      "i do not like|i really like|i really hate|i really dont like|i cant stand|cant stand|"
      "my preference|my preferred|my favo*|i favo*|not a fan|call me|i always want|i never want|"
      "i always use|i never use",
      "ich mag|mag ich|bevorzug*|lieber|ich hasse|nenn mich", "prefiero|me gusta*|odio|llámame|no soporto",
      "je préfère|j'aime|je n'aime|je déteste|appelle moi", "preferisco|mi piac*|odio|chiamami",
      "prefiro|gosto de|odeio|me chame", "liever|ik hou van|voorkeur|ik haat|noem me",
      "wolę|lubię|preferuję|nienawidzę|mów mi",
      "предпочитаю|мне нрав*|не люблю|люблю|ненавижу|зови меня|мне удобнее",
      "が好き|が好み|が嫌い|を好み|苦手|と呼んで",
      "我喜欢|我更喜欢|我不喜欢|比较喜欢|偏好|讨厌|我习惯|叫我"}},
    {Cue::kIAm,
     {"im a|im an|i am a|i am an|im the|i am the|im now|i am now|i work as|i work at|im working as|"
      "my role|my job|my title|my background|i became|ive become|promoted to|i lead|i manage",
      "ich bin|arbeite als|ich komme aus", "soy|trabajo como|trabajo de",
      "je suis|travaille comme|bosse comme", "sono un*|faccio lo|faccio il|faccio la|lavoro come",
      "sou|trabalho como", "ik ben|werk als", "jestem|pracuję jako", "^я|работаю",
      "私は|僕は|自分は|をやっています|をしています", "我是|我做"}},
    {Cue::kJob,
     {"engineer|developer|dev|programmer|scientist|analyst|designer|architect|manager|researcher|"
      "student|teacher|professor|consultant|freelancer|contractor|founder|lead|maintainer|administrator|"
      "sysadmin|tester|writer|director|intern|cto|ceo|sre|dba|beginner",
      "entwickler*|ingenieur*|student*|architekt*|anfänger*|informatiker*",
      "desarrollador*|ingenier*|programador*|estudiante|analista|diseñador*",
      "développeu*|ingénieur*|étudiant*|architecte|chercheu*",
      "sviluppat*|ingegner*|programmat*|student*|ricercat*",
      "desenvolvedor*|engenheir*|programador*|estudante|analista",
      "ontwikkelaar|programmeur|student|ontwerper|freelance*",
      "programist*|inżynier*|student*|devops*|tester*|anality*",
      "разработчи*|инженер*|программист*|тимлид*|студент*|аналитик*",
      "エンジニア|開発者|デザイナー|研究者|学生|マネージャー|プログラマ",
      "工程师|开发者|程序员|设计师|研究员|学生|经理|架构师"}},
    {Cue::kHabit,
     {"i mostly|i mainly|i usually|i primarily|i normally|i generally|i code in|i program in|i develop|"
      "i work in|i work with|i write|i use|my editor|my shell|my stack|my ide|my os|my main|my primary|"
      "my daily|my machine|my laptop|new to|day to day|daily driver|ive been writing|ive been using",
      "meistens|hauptsächlich|vor allem|ich arbeite mit|ich arbeite unter|mein editor",
      "sobre todo|principalmente|normalmente|suelo|programo en|mi editor",
      "surtout|principalement|au quotidien|je code en|mon éditeur",
      "soprattutto|principalmente|di solito|quasi solo|programmo in",
      "principalmente|basicamente|geralmente|no dia a dia|trabalho com",
      "vooral|meestal|voornamelijk|ik werk met", "głównie|na co dzień|zwykle|piszę w",
      "в основном|обычно|пишу на|мой редактор", "普段|主に|メインは|ほぼ",
      "我主要|主要用|主要写|平时|我一般|我通常"}},
    {Cue::kDecided,
     {"we settled on|weve settled on|we opted|we decided|weve decided|we have decided|i decided|"
      "ive decided|we agreed|weve agreed|lets go with|lets stick with|lets standardi*|lets adopt|"
      "lets settle on|well go with|were going with|were sticking with|decided|decision|agreed|"
      "settled on|settle on|opted|go with|going with|stick with|sticking with|standardi*|adopt|we chose|"
      "weve chosen|we picked|we switched|weve switched|we migrated|we moved to|staying on|staying with|"
      "^well use|we will use|going to use|switching to|dropping",
      "entschieden|beschlossen|setzen wir auf|wir bleiben bei|wir setzen auf|entscheidung",
      "decidi*|nos quedamos con|vamos con|vamos a usar|usaremos|optamos",
      "décidé|on part sur|on reste sur|on va utiliser|on garde|décision",
      "deciso|andiamo con|restiamo su|useremo|abbiamo scelto",
      "decidi*|vamos de|vamos com|vamos usar|ficamos com|optamos",
      "besloten|we gaan voor|we blijven bij|gekozen|we kiezen",
      "zdecydowa*|zostajemy przy|idziemy w|wybieramy|stawiamy na|decyzja",
      "решили|решено|остаёмся на|выбираем|будем использовать|переходим на|берём",
      "ことにし|に決め|に決定|を採用|でいき|で行き|にします", "我们决定|决定|就用|定了|采用|选用"}},
    {Cue::kLets,
     {"lets|let us|we will|we can|we could|we should|we need|we want|i want|id like|i need",
      "lass uns|lasst uns|ich will|ich möchte|ich brauche", "vamos a|quiero|necesito",
      "on va|je veux|j'ai besoin|je voudrais", "voglio|vorrei|mi serve|proviamo", "vamos|quero|preciso",
      "laten we|ik wil", "zróbmy|chcę|potrzebuję", "давай*|хочу|мне нужен", "ましょう|したい|ほしい",
      "我想|我要|我们来"}},
    {Cue::kNote,
     {"remember|keep in mind|bear in mind|in mind|for future reference|for the future|note that|"
      "be aware|good to know",
      "merk dir|zur info|übrigens", "recuerda|ten en cuenta|que sepas|por cierto",
      "retiens|pour info|sache que|à savoir", "ricorda*|per info|tieni presente|sappi",
      "lembr*|pra constar|fique sabendo", "onthoud|ter info|trouwens", "pamiętaj|zapamiętaj|dla informacji",
      "запомни|учти|к сведению|имей в виду", "覚えて|ちなみに|参考まで", "记住|记一下|顺便说"}},
    {Cue::kForNow,
     {"for now|right now|for the moment|this time|this once|just once|today|tonight|tomorrow|yet|"
      "temporar*|for this one|on this one|for this task|for this change|for this pr|for this commit|"
      "for this test|for this run|for this step|for this fix|in this case|for the time being|"
      "at the moment|later|when you are done|when youre done|never mind|nevermind",
      "erstmal|erst mal|vorerst|diesmal|heute|noch nicht|im moment|fürs erste|später",
      "por ahora|de momento|esta vez|hoy|todavía|por el momento|luego",
      "pour l'instant|pour le moment|cette fois|aujourd'hui|tout de suite|pas encore",
      "per ora|per adesso|stavolta|questa volta|oggi|per il momento",
      "por enquanto|por agora|desta vez|dessa vez|hoje|ainda",
      "voor nu|voorlopig|deze keer|dit keer|vandaag|nog niet|even",
      "na razie|tym razem|dziś|dzisiaj|póki co|jeszcze nie", "пока|в этот раз|на этот раз|сегодня|временно",
      "今回|とりあえず|一旦|いったん|今日|まだ|今は|ひとまず", "这次|暂时|先别|先不|今天|目前|临时"}},
    {Cue::kNow,
     {"now|then|next|first|again|currently|just", "jetzt|dann|mal|nochmal|gleich", "ahora|primero|después",
      "maintenant|ensuite|d'abord|puis", "ora|adesso|poi", "agora|depois|primeiro", "nu|dan|eerst",
      "teraz|potem|najpierw", "сейчас|теперь|потом|сначала", "今|次に|まず", "现在|然后|先|一下"}},
    {Cue::kPointing,
     {"it|this|that|these|those|them|its|thats|there", "das|es|dies*", "esto|eso|este|esta|ese|esa",
      "ça|cela|ce|cette|celui", "questo|questa|quello|quella", "isso|isto|esse|essa", "dit|dat|deze",
      "to|ten|tego", "это|этот|эту|там", "これ|それ|この|その", "这个|那个|它|这里"}},
    {Cue::kOption,
     {"option 1|option a|option b|option c|plan a|plan b|plan c|approach a|approach b|variant 1|"
      "number 1|with 1 ,|with 1 then|with 1 and|with 1 please|with a ,|with a then|with b|with that ,|"
      "with this ,|approach 1|first one|second one|third one|last one|other one|the first$|the second$|"
      "the latter|the former|first option|second option|first approach|second approach|your suggestion|"
      "your plan|your approach|your idea|your version|with that$|with this$|with it$|with 1$|with a$|"
      "that one|this one|step 1|phase 1|line 1|the other|i like the|i like these|i like this|"
      "i like that|i like your|i love the|i love it|i like it$",
      "die erste|die zweite|den zweiten|variante 1|option 1|schritt 1",
      "la primera|la segunda|el segundo|opción 1|paso 1",
      "le premier|le deuxième|la deuxième|la première|option 1|étape 1",
      "il primo|il secondo|il terzo|la seconda|opzione 1", "a primeira|a segunda|o segundo|opção 1|passo 1",
      "de eerste|de tweede|optie 1|stap 1", "pierwszy|drugi|opcja 1|opcję 1|krok 1",
      "первый|второй|вариант 1|шаг 1", "案1|1番|つ目|前者|後者", "方案一|方案二|方案1|第一个|第二个|第1"}},
    {Cue::kHedge,
     {"maybe|perhaps|i guess|not sure|i think|might|probably|seems|seem|looks like|i wonder|wondering|"
      "what if|could be|possibly",
      "vielleicht|eventuell|anscheinend|ich glaube|scheint", "quizá*|tal vez|a lo mejor|creo que|parece",
      "peut être|je crois|je pense|on dirait|semble", "forse|magari|credo|sembra", "talvez|acho que|parece",
      "misschien|ik denk|lijkt", "może|chyba|wydaje", "может|наверное|кажется|похоже",
      "かも|たぶん|と思う|みたい|ようです", "可能|也许|好像|似乎|觉得"}},
    {Cue::kRequest,
     {"can you|could you|would you|can we|could we|can u|help me|show me|tell me|give me|go ahead|"
      "take a look|have a look|let me know",
      "kannst du|könntest du|zeig mir|hilf mir|schau", "puedes|podrías|ayúdame|muéstrame|dime|mira",
      "tu peux|peux tu|pourrais tu|aide moi|montre moi|regarde",
      "puoi|potresti|riesci a|aiutami|mostrami|guarda", "pode|consegue|me ajuda|me mostra|olha*",
      "kun je|kan je|help me|laat zien|kijk", "możesz|pomóż|pokaż|zerkn*|sprawdź",
      "можешь|помоги|покажи|глянь|посмотри", "くれる|もらえ|教えて|見て|調べて",
      "帮我|能不能|给我|看看|看下"}},
    {Cue::kTask,
     {"^add|^fix|^create|^make|^implement|^update|^remove|^delete|^rename|^move|^change|^check|^look|"
      "^find|^show|^explain|^review|^try|^continue|^proceed|^start|^build|^refactor|^investigate|^open|"
      "^read|^commit|^push|^merge|^replace|^set|^test|^verify|^analy*|^generate|^extract|^display|^list|"
      "^finish|^rerun|^resume",
      "^füg*|^bau|^mach|^erstell*|^änder*|^lösch*|^such|^prüf*|^erklär*|^fang|^probier*",
      "^añade|^agrega|^arregla|^crea|^haz|^cambia|^borra|^quita|^revisa|^explica*|^prueba",
      "^ajoute|^corrige|^crée|^fais|^change|^supprime|^vérifie|^explique|^essaie|^renomme",
      "^aggiungi|^correggi|^crea|^fai|^cambia|^togli|^controlla|^spiega*|^prova|^sistema",
      "^adiciona|^corrige|^cria|^faz|^muda|^apaga|^remove|^verifica|^explica|^tenta",
      "^voeg|^maak|^fix|^verander|^verwijder|^controleer|^leg|^probeer|^haal",
      "^dodaj|^napraw|^zrób|^zmień|^usuń|^napisz|^wyjaśnij|^spróbuj|^popraw",
      "^добавь|^исправь|^сделай|^создай|^поменяй|^удали|^напиши|^объясни|^попробуй|^проверь",
      "追加して|修正して|作って|直して|消して|実装して|変えて",
      "^把|加个|加一个|修复|写个|写一个|改成|删掉|实现"}},
    {Cue::kSymptom,
     {"error|fails|failed|failing|crash*|bug|issue|problem|hangs|timeout*|times out|returns|shows|"
      "throws|getting|gets|happens|appear*|seeing|missing|slow|empty|button|page|screen|click*|modal",
      "fehler|bricht|stürzt|hängt|passiert|fehlen|button|seite",
      "error|falla*|devuelve|se cuelga|sale|botón|página",
      "erreur|plante*|renvoie|échoue|s'affiche|bouton|page",
      "errore|fallisce|timeout|restituisce|crash*|pulsante|pagina",
      "erro|falha|retorna|trava|chega|botão|página|tela", "fout*|crasht|loopt vast|geeft|knop|pagina",
      "błąd|pada|wywala|zwraca|przycisk|stron*", "ошибк*|падает|возвращает|зависает|кнопк*|страниц*",
      "エラー|落ちる|失敗|表示|ボタン|画面", "报错|超时|失败|崩溃|返回|按钮|页面"}},
    {Cue::kPast,
     {"was|had|did|used to|yesterday|earlier|ago|seen|heard|been|got|thought|happened|i ran|i tried|"
      "i just",
      "war|hatte|früher|gestern|vorhin", "era|estaba|ayer|antes funcionaba|he visto",
      "était|avait|hier|jamais vu", "era|ieri|mai visto", "era|estava|ontem|nunca vi",
      "was|vroeger|gisteren|gezien", "był*|wczoraj|kiedyś|widział*", "был*|вчера|раньше|видел*",
      "昨日|さっき|以前|でした", "昨天|刚才|以前|见过"}},
    {Cue::kAsking,
     {"^what|^whats|^how|^why|^where|^which|^who|^is|^are|^does|^do we|^do you|^do i|^did|^should we|"
      "^should i|^can|^could|^would|^any idea*|right$",
      "^warum|^wie|^wo|^was|^welche*|^sollten", "^qué|^cómo|^por qué|^dónde|^cuál",
      "^pourquoi|^comment|^est ce|^quel*|^c'est quoi", "^perché|^come|^dove|^cosa|^qual*",
      "^por que|^como|^onde|^qual|^o que", "^waarom|^hoe|^waar|^wat|^welke",
      "^dlaczego|^czemu|^jak|^gdzie|^czy|^co", "^почему|^как|^где|^что|^какой", "ですか|ますか|どう|どこ|何",
      "为什么|怎么|什么|哪|吗"}},
    {Cue::kApproval,
     {"thanks|thank you|great|perfect|nice|looks good|sounds good|lgtm|^yes|^yep|^sure|cool|works now|"
      "awesome|no problem|no worries",
      "danke|super|passt|klingt gut|^ja", "gracias|perfecto|genial|^vale|^sí", "merci|parfait|nickel|^oui",
      "grazie|perfetto|ottimo|va bene", "obrigad*|valeu|perfeito|beleza|^sim",
      "bedankt|dank je|top|prima|^ja", "dzięki|super|świetnie|^tak", "спасибо|отлично|супер|^да",
      "ありがとう|いいね|^はい|了解", "谢谢|好的|不错|可以了"}},
    {Cue::kCommon,
     {"the|a|an|to|of|in|on|for|with|and|or|is|are|be|i|you|my|me|so|as|at|if|do|from|but|when|by|"
      "please|have|has|use|file|files|run|will|new|up|out|change|per",
      "der|die|den|dem|ein|eine|einen|und|ist|sind|ich|du|mit|für|auf|zu|im|in|von|bei|bitte|auch|wird|"
      "werden|vor|nach|mir|aus",
      "el|la|los|las|un|una|de|del|en|que|y|es|con|para|por|se|lo|al|a|me|aquí|está|más",
      "le|la|les|un|une|des|de|du|et|est|en|que|je|tu|pour|dans|sur|avec|au|il|ici|on|ne|c'est|sont|à|"
      "stp",
      "il|lo|la|le|gli|i|un|una|di|del|della|che|e|con|per|in|si|nel|qui|sono|ho|da|dei|mi|su",
      "o|os|a|as|um|uma|de|do|da|em|que|e|com|para|pra|no|na|eu|você|aqui|está|por|dos",
      "de|het|een|en|is|van|in|op|met|voor|ik|je|te|naar|maar|ook|hier|er|zijn|bij|die",
      "w|z|na|do|się|jest|i|że|po|dla|od|mi|tu|przez|ale|o|są", "в|на|и|с|для|по|из|я|ты|мне|у|к|а|через",
      "の|は|を|に|が|で|て|と|です|ます|し|ください|る|い|た", "的|了|我|你|是|在|要|这|个|和|就|请|吧|里"}},
});
// NOLINTEND(bugprone-suspicious-missing-comma)

}  // namespace

std::span<const Phrases> AllPhrases() { return kPhrases; }

bool IsCourtesy(std::string_view word) {
  static constexpr auto kCourtesies =
      std::to_array<std::string_view>({"please", "pls", "just", "and", "but", "so", "now", "bitte", "请"});
  return std::ranges::count(kCourtesies, word) > 0;
}

}  // namespace remora::text::statements
