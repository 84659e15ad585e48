"""Records the logits that sentence-transformers gives some pairs, for the reranker's tests.

    pip install sentence-transformers
    python3 tests/reference/reranker.py MODEL_FOLDER > tests/unit/embed-client/recordings/MODEL.jsonl

Each output line has a query, a text, how often each is repeated, the pair's token ids and types, and its logit.
"""

import json
import sys

import torch
from sentence_transformers import CrossEncoder

MAX_QUERY_TOKENS = 64
MAX_PAIR_TOKENS = 256

# Each with how often it is repeated.
QUERIES = [
    ("Which database did we pick for the billing service?", 1),
    ("why does [SEP] the backup fail", 1),
    ("", 1),
    ("when do we ship ", 30),
]
TEXTS = [
    ("We chose PostgreSQL for billing, because invoices need transactions.", 1),
    ("Releases ship on Tuesdays, after Zoë's review.", 1),
    ("本番環境のデプロイは火曜日だけ。", 1),
    ("if (auto* p = cache_.find(userId); p != nullptr) return p->x[0];", 1),
    (" ", 1),
    ("The nightly backup failed again, as the disk was full. ", 40),
]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    model = CrossEncoder(sys.argv[1], device="cpu", max_length=MAX_PAIR_TOKENS)
    for query, query_repeat in QUERIES:
        whole = query * query_repeat
        kept = model.tokenizer(whole, truncation=True, max_length=MAX_QUERY_TOKENS, return_offsets_mapping=True)
        cut = whole[: max(end for _, end in kept["offset_mapping"])]
        for text, repeat in TEXTS:
            pair = (cut, text * repeat)
            tokens = model.tokenizer(*pair, truncation=True, max_length=MAX_PAIR_TOKENS)
            logit = model.predict([pair], activation_fn=torch.nn.Identity())[0]
            line = {
                "query": query,
                "query_repeat": query_repeat,
                "text": text,
                "repeat": repeat,
                "tokens": tokens["input_ids"],
                "first_type_count": tokens["token_type_ids"].count(0),
                "logit": round(float(logit), 5),
            }
            print(json.dumps(line, separators=(",", ":")))


if __name__ == "__main__":
    main()
