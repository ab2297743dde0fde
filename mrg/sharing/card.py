"""The model card of a shared run, and the sentences that the command prints too."""

from collections.abc import Mapping
from typing import Any

from mrg.comparison.tables import CONTROL_NAMES, Table, as_markdown
from mrg.core.recipes.recipe import Recipe
from mrg.core.runs.shared import SHARED
from mrg.sharing.validation import MEAN_AUC, REPEATED

Record = Mapping[str, Any]
_FRONT_MATTER = "---\nlibrary_name: mrg\ntags: [medical, radiology, report-generation]\n---\n"
_USAGE = """```sh
mrg generate FOLDER frontal.dcm
mrg generate hf://OWNER/NAME frontal.dcm
```
"""


def _interval(score: Mapping[str, float] | None, sign: str = "") -> str:
    return "{value:{0}.3f} ({low:{0}.3f} to {high:{0}.3f})".format(sign, **score) if score else ""


def _under(result: Record) -> str:
    """Name the protocol of a result. A classifier's has none."""
    return f" under the protocol {result['protocol']}" if result.get("protocol") else ""


def validation_table(shared: Record) -> Table:
    """Tabulate the original's and the copy's validation scores."""
    validation = shared["validation"]
    controls = {name: scores for name, scores in validation["controls"].items() if scores}
    rows = [
        [key, *(_interval(each[name], "+" * (name == "change")) for name in ("shared", "original", "change"))]
        + [_interval(scores.get(key)) for scores in controls.values()]
        for key, each in validation["scores"].items()
    ]
    return Table(
        "Validation scores",
        ["Score", "Shared model", "Original run", "Change", *(CONTROL_NAMES[name] for name in controls)],
        rows,
        f"{validation['studies']:,} validation studies{_under(validation)}, with 95% intervals over patients. "
        "Checkpoints and the search were chosen on these studies, so the scores are optimistic.",
    )


def _test_table(test: Record) -> Table:
    controls = {name: scores for name, scores in test["controls"].items() if scores}
    return Table(
        "Test scores of the original run, not of this model",
        ["Score", "Original run", *(CONTROL_NAMES[name] for name in controls)],
        [
            [key, _interval(score), *(_interval(scores.get(key)) for scores in controls.values())]
            for key, score in test["scores"].items()
        ],
        f"{test['studies']:,} test studies{_under(test)}, with 95% intervals. The original run had all that is listed "
        "below as left out. The shared model was not tested.",
    )


def original_test(metrics: Record) -> dict[str, Any]:
    """Return the numbers of `metrics.json`, without its topics and warnings."""
    auc = metrics.get("classifier", {}).get("mean_auc")
    scores = metrics["scores"] | ({MEAN_AUC: auc} if auc else {})
    about = {"studies": metrics["studies"], "protocol": metrics.get("protocol")}
    return about | {"scores": scores, "controls": metrics.get("controls", {})}


def memorisation_note(shared: Record) -> str:
    """Say how often the copy repeats a training study's own report."""
    note = "Weights can memorise their training data, so this is not anonymisation."
    if not (counts := shared["memorisation"]):
        return note
    train, val = counts["train"], counts["val"]
    return (
        f"{note} Of {train['studies']} sampled training studies whose report no other patient has, "
        f"{train['repeated']} got a draft with at least {REPEATED:.0%} of that report in one piece; of "
        f"{val['studies']} such validation studies, {val['repeated']} did. A deliberate attack may recover more."
    )


def _limits(record: Record, recipe: Recipe) -> list[str]:
    shared = record[SHARED]
    limits = [
        memorisation_note(shared),
        "A rare word can still be spelled from common pieces. A name that the de-identifiers missed stays if many "
        "reports have it.",
        "It gives no warning for an image that is unlike its training images, nor for a draft that repeats a training "
        "report: both checks need patient data.",
        "Drafts can state findings that are absent, and miss those that are present. Scores of wording do not measure "
        "that. It was validated on its own source of data only.",
        *shared["validation"]["warnings"],
    ]
    if any(name.startswith("components/") for name in shared["files"]):
        limits.append("Pretrained bases keep their own tokenizers unchanged, and their own licences.")
    return limits if recipe.decoder else [limits[0], "It was validated on its own source of data only."]


def _section(title: str, paragraphs: list[str]) -> str:
    return "\n".join([f"## {title}\n", *(f"- {as_markdown([each], []).strip()}" for each in paragraphs)]) + "\n"


def model_card(record: Record, recipe: Recipe) -> str:
    """Return the README.md. Whatever comes from the run is escaped."""
    shared, data = record[SHARED], record["data"]
    about = [
        f"Version {record['versions']['mrg-toolkit']} of mrg trained it on {data['splits']['train']:,} studies.",
        f"Components: {', '.join(f'{name} ({part.use})' for name, part in recipe.components.items())}.",
        f"Inputs: {', '.join(record.get('inputs', recipe.inputs))}.",
    ]
    if cohort := data.get("cohort"):
        about.insert(1, f"Cohort: {cohort}. Its scores do not compare with those on another cohort.")
    about += [f"Topics: {', '.join(record['topics'])}."] if record["topics"] else []
    for name, origin in record.get("pretrained", {}).items():
        about += [f"The base of {name}: {origin['name']}, commit {origin['commit']}."] if origin.get("commit") else []
    use = [
        "Research. Each draft is for a radiologist to review. It is not a medical device, and not for diagnosis.",
        "The owner of the training data decides whether, and under which licence, it may be passed on.",
    ]
    if data["synthetic"]:
        use.insert(0, "SYNTHETIC: it learnt from drawn images and invented reports, and says nothing about patients.")
    tables = [validation_table(shared), *([_test_table(shared["original_test"])] if shared["original_test"] else [])]
    blocks = [
        _FRONT_MATTER,
        f"# A model that {'drafts radiology reports' if recipe.decoder else 'classifies radiology studies'}\n",
        _USAGE,
        _section("Intended use", use),
        _section("The model", about),
        as_markdown([], tables),
        _section("Left out", shared["left_out"]),
        _section("Limits", _limits(record, recipe)),
    ]
    return "\n".join(blocks)
