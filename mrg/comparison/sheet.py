"""A blinded sheet on which a doctor rates drafts from 0 to 10, and the key that says whose each draft is."""

import csv
import hashlib
import json
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from mrg.core.contracts.study import Study
from mrg.core.files import replacing, write_json
from mrg.core.io.tables import protect

SHEETS, KEYS = "rating-sheets", "rating-keys"
ITEM, RATING = "item", "rating"


def write_sheet(
    out: Path, studies: Sequence[Study], drafts: Mapping[str, Sequence[str]], count: int, synthetic: bool
) -> Path:
    """Sheet and key are named after their content, so no comparison replaces one that may be with a rater."""
    chosen = random.Random(0).sample(range(len(studies)), min(count, len(studies)))
    content = [[studies[i].id, studies[i].report, {name: drafts[name][i] for name in sorted(drafts)}] for i in chosen]
    # The letter keeps a spreadsheet from taking the name for a number.
    name = f"s{hashlib.sha256(json.dumps(content).encode()).hexdigest()[:8]}"
    generator, note = random.Random(name), {"note": "SYNTHETIC"} if synthetic else {}
    rows: list[dict[str, str]] = []
    items = {}
    for index in chosen:
        study, authors = studies[index], defaultdict(list)
        for system in sorted(drafts):
            authors[drafts[system][index]].append(system)  # One text gets one rating, whoever wrote it.
        for text in generator.sample(list(authors), len(authors)):
            item = f"{name}-{len(rows) + 1}"
            items[item] = authors[text]
            shown = {"study_id": study.id, "images": "|".join(map(str, study.images)), "reference": study.report}
            rows.append({ITEM: item, **shown, "draft": text, RATING: "", **note})

    sheet, key = out / SHEETS / f"{name}.csv", out / KEYS / f"{name}.json"
    if not key.exists():
        write_json(key, {"synthetic": synthetic, "systems": list(drafts), "items": items})
    if not sheet.exists():
        # Without a byte order mark, Excel misreads all that is not ASCII.
        with replacing(sheet) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows([list(rows[0]), *(map(protect, row.values()) for row in rows)])
    return sheet
