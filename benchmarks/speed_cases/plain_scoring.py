"""Print pycocoevalcap's BLEU, ROUGE-L and CIDEr as JSON, as a researcher's own script would. It imports nothing of mrg.

python plain_scoring.py DRAFTS.csv REFERENCES.csv
"""

import csv
import json
import sys
from pathlib import Path

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge


def read(path: str) -> dict[str, list[str]]:
    """Read each study's report, in lower case and without full stops."""
    with Path(path).open(encoding="utf-8", newline="") as file:
        return {row["study_id"]: [row["report"].lower().replace(".", "")] for row in csv.DictReader(file)}


if __name__ == "__main__":
    drafts, reports = map(read, sys.argv[1:])
    references = {study: reports[study] for study in drafts}
    scores = {f"bleu-{n}": value for n, value in enumerate(Bleu().compute_score(references, drafts, verbose=0)[0], 1)}
    scores["rouge-l"] = Rouge().compute_score(references, drafts)[0]
    scores["cider"] = Cider().compute_score(references, drafts)[0]
    print(json.dumps(scores))
