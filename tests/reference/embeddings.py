"""Writes what sentence-transformers makes of some awkward texts, for the local embedder's tests.

    pip install sentence-transformers
    python3 tests/reference/embeddings.py MODEL_FOLDER > tests/unit/embed/reference.jsonl

MODEL_FOLDER holds sentence-transformers/all-MiniLM-L6-v2. Each output line has a text, how often it is
repeated, its token ids and, for some, its vector as big-endian 16-bit fractions in base64.
"""

import base64
import json
import struct
import sys
from dataclasses import dataclass

from sentence_transformers import SentenceTransformer


@dataclass(frozen=True)
class Case:
    name: str
    text: str
    repeat: int = 1
    vector: bool = True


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
]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    model = SentenceTransformer(sys.argv[1], device="cpu")
    for case in CASES:
        text = case.text * case.repeat
        tokens = model.tokenizer(text, truncation=True, max_length=model.max_seq_length)["input_ids"]
        line: dict[str, object] = {"name": case.name, "text": case.text, "repeat": case.repeat}
        line["tokens"] = tokens
        if case.vector:
            fractions = [round(float(x) * 32767) for x in model.encode(text, normalize_embeddings=True)]
            line["vector"] = base64.b64encode(struct.pack(f">{len(fractions)}h", *fractions)).decode()
        print(json.dumps(line, separators=(",", ":")))


if __name__ == "__main__":
    main()
