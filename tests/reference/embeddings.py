"""Records what sentence-transformers makes of some awkward texts, for the tests of the local models.

    pip install sentence-transformers
    python3 tests/reference/embeddings.py MODEL_FOLDER > tests/unit/embed-client/recordings/MODEL.jsonl

Each output line has a text, how often it is repeated, and its token ids without a prompt. Some have its vector
as a document too, as big-endian 16-bit fractions in base64, and its vector as a query if that differs.
"""

import base64
import json
import struct
import sys
from dataclasses import dataclass
from pathlib import Path

from sentence_transformers import SentenceTransformer


@dataclass(frozen=True)
class Case:
    name: str
    text: str
    repeat: int = 1
    vector: bool = True


# For a query and for a document, from the cards of models whose files do not give them.
PROMPTS = {"intfloat--e5-small-v2": ("query: ", "passage: ")}

CASES = [
    Case(
        "probe",
        "On 14 March the night ferry left Bergen late, so Amara fixed the parser and baked rye bread.",
    ),
    Case("empty", ""),
    Case("question", "Which database did we pick for the billing service?"),
    Case("accents", "Zoë's crème brûlée, São Paulo, Ångström, Việt Nam, cafe\u0301, İstanbul, STRAẞE"),
    Case("japanese", "本番環境のデプロイは火曜日だけ。がぎぐ、ﾊﾟｽﾜｰﾄﾞ、ＡＢＣ１２３"),
    Case("chinese and korean", "数据库迁移已经完成，请勿回滚。배포는 화요일에 합니다 \U00020bb7 \uf900"),
    Case("other scripts", "ΟΔΥΣΣΕΥΣ Привет, ёжик! مَرْحَبًا שָׁלוֹם नमस्ते สวัสดี"),
    Case("emoji", "ship it 🚀🎉 👩\u200d💻 ❤\ufe0f 🇳🇴 done✅now"),
    Case(
        "code",
        "if (auto* p = cache_.find(userId); p != nullptr) { return p->x[0] ^ ~0xFF; } // $HOME/a_b.cc",
    ),
    Case("special tokens", "[CLS] a[SEP]b [MASK][PAD] [UNK] [cls] [ SEP ] [unused1] [C\u200bLS] ##ing"),
    Case("over-long text", "The nightly backup failed again, unsurprisingly. ", repeat=60),
    Case("blank", " \t\r\n\u3000\u00a0", vector=False),
    Case(
        "controls",
        "nu\0ll be\x07ll v\x0bt f\x0cf fs\x1cx ne\x85l so\u00adft b\ufeffom r\ufffdp p\ue000u",
        vector=False,
    ),
    Case("separators", "a\u2028b\u2029c\u2003d\u202fe\u1680f", vector=False),
    Case("punctuation", "“quoted”—dash… ¿qué? a\u037eb x≠y 5€ ©®™ ½ ﬁn «»", vector=False),
    Case("newer than the tokenizer", "a\u2e43b a\u0898b a\u08e2b a\u0378b a\u166db a\u1885b", vector=False),
    Case("longest word", "ab" * 50, vector=False),
    Case("over-long word", "before " + "ab" * 50 + "c after", vector=False),
    Case("word shortened by stripping", "e\u0301" * 100, vector=False),
    Case("cut inside a word", "so xylophonists ", repeat=100, vector=False),
    Case("special tokens of XLM-R", "<s> a</s>b <mask> c<pad><unk> <S> < s> <<s>> x\u2581y", vector=False),
    Case("decomposed", "か\u3099き\u3099 \u1112\u1161\u11ab e\u0323\u0302 o\u0308", vector=False),
    Case("no spaces", "障害の原因は証明書の期限切れだった。", repeat=40, vector=False),
]


def packed(model: SentenceTransformer, text: str, prompt: str) -> str:
    fractions = [round(float(x) * 32767) for x in model.encode(text, prompt=prompt, normalize_embeddings=True)]
    return base64.b64encode(struct.pack(f">{len(fractions)}h", *fractions)).decode()


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    model = SentenceTransformer(sys.argv[1], device="cpu")
    query, document = PROMPTS.get(Path(sys.argv[1]).name, ("", ""))
    for case in CASES:
        text = case.text * case.repeat
        tokens = model.tokenizer(text, truncation=True, max_length=model.max_seq_length)["input_ids"]
        line: dict[str, object] = {"name": case.name, "text": case.text, "repeat": case.repeat}
        line["tokens"] = tokens
        if case.vector:
            line["vector"] = packed(model, text, document)
            if query != document:
                line["query_vector"] = packed(model, text, query)
        print(json.dumps(line, separators=(",", ":")))


if __name__ == "__main__":
    main()
