#include "index-service/vectors/fluency.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace remora::memory {
namespace {

using text::Script;

constexpr size_t kSentences = 4;
constexpr absl::Duration kPatience = absl::Seconds(2);

// Mean centred cosines of the pairs: a model that knows a few of the words, and one that knows the language.
constexpr float kWeakCorrelation = 0.4F;
constexpr float kFluent = 0.75F;

struct Phrasebook {
  Script script;
  std::array<const char*, kSentences> sentences;
};

constexpr std::array<const char*, kSentences> kEnglish = {
    "The meeting was postponed until next week.", "I forgot my password.", "My sister is cooking dinner.",
    "The train ticket is too expensive."};

constexpr std::array<Phrasebook, 9> kPhrasebooks = {{
    {Script::kJapanese,
     {"会議は来週に延期されました。", "パスワードを忘れました。", "妹は夕食を作っています。",
      "電車の切符は高すぎます。"}},
    {Script::kChinese, {"会议推迟到下周了。", "我忘记了密码。", "我妹妹正在做晚饭。", "火车票太贵了。"}},
    {Script::kKorean,
     {"회의가 다음 주로 연기되었습니다.", "비밀번호를 잊어버렸습니다.", "여동생이 저녁을 만들고 있습니다.",
      "기차표가 너무 비쌉니다."}},
    {Script::kCyrillic,
     {"Встречу перенесли на следующую неделю.", "Я забыл свой пароль.", "Моя сестра готовит ужин.",
      "Билет на поезд слишком дорогой."}},
    {Script::kGreek,
     {"Η συνάντηση αναβλήθηκε για την επόμενη εβδομάδα.", "Ξέχασα τον κωδικό μου.",
      "Η αδερφή μου μαγειρεύει βραδινό.", "Το εισιτήριο του τρένου είναι πολύ ακριβό."}},
    {Script::kArabic,
     {"تم تأجيل الاجتماع إلى الأسبوع القادم", "نسيت كلمة المرور", "أختي تطبخ العشاء",
      "تذكرة القطار غالية جدا"}},
    {Script::kHebrew,
     {"הפגישה נדחתה לשבוע הבא", "שכחתי את הסיסמה שלי", "אחותי מבשלת ארוחת ערב", "כרטיס הרכבת יקר מדי"}},
    {Script::kDevanagari,
     {"बैठक अगले सप्ताह तक टाल दी गई।", "मैं अपना पासवर्ड भूल गया।", "मेरी बहन रात का खाना बना रही है।",
      "ट्रेन का टिकट बहुत महँगा है।"}},
    {Script::kThai,
     {"การประชุมถูกเลื่อนไปเป็นสัปดาห์หน้า", "ฉันลืมรหัสผ่าน", "น้องสาวของฉันกำลังทำอาหารเย็น", "ตั๋วรถไฟแพงเกินไป"}},
}};

// The correlation of the two halves of `vectors`, each about its own mean, which is mostly its language.
float Agreement(std::span<const storage::Vector> vectors) {
  float product = 0;
  std::array<float, 2> squares{};
  for (size_t dimension = 0; dimension < vectors.front().size(); ++dimension) {
    std::array<float, 2> means{};
    for (size_t i = 0; i < vectors.size(); ++i) means[i / kSentences] += vectors[i][dimension] / kSentences;
    for (size_t i = 0; i < kSentences; ++i) {
      const float english = vectors[i][dimension] - means[0];
      const float other = vectors[kSentences + i][dimension] - means[1];
      product += english * other;
      squares = {squares[0] + english * english, squares[1] + other * other};
    }
  }
  constexpr float kLeastSpread = 1e-4F;
  return product / std::max(std::sqrt(squares[0] * squares[1]), kLeastSpread);
}

}  // namespace

std::optional<float> FluencyGauge::Of(std::string_view query, storage::ModelId model, absl::Time deadline) {
  const float latin = text::LatinShare(query);
  if (latin == 1) return 1;
  const std::optional<float> other = OfScript(text::OtherScript(query), model, deadline);
  return other ? std::optional(std::lerp(*other, 1.0F, latin)) : std::nullopt;
}

std::optional<float> FluencyGauge::OfScript(Script script, storage::ModelId model, absl::Time deadline) {
  const auto* const book = std::ranges::find(kPhrasebooks, script, &Phrasebook::script);
  // Thai stands in for the scripts for which there are no test sentences.
  if (book == kPhrasebooks.end()) return OfScript(Script::kThai, model, deadline);
  {
    const absl::MutexLock lock(&mutex_);
    if (const auto known = known_.find(std::pair(model, script)); known != known_.end()) return known->second;
  }
  std::vector<std::string> texts(kEnglish.begin(), kEnglish.end());
  texts.insert(texts.end(), book->sentences.begin(), book->sentences.end());
  const absl::StatusOr<Embedded> embedded =
      vectorizer_.Embed(texts, embed::Purpose::kDocument, Within(kPatience, deadline));
  if (!embedded.ok()) return std::nullopt;
  const float fluency = std::clamp(
      (Agreement(embedded->vectors) - kWeakCorrelation) / (kFluent - kWeakCorrelation), 0.0F, 1.0F);
  const absl::MutexLock lock(&mutex_);
  return known_[{embedded->model, script}] = fluency;
}

}  // namespace remora::memory
