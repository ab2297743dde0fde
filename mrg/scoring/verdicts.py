"""The conclusions and warnings that scores lead to, as typed values, and the one place that puts them into words.

To add one, give `Kind` its sentence, and yield a `Verdict` where its facts are known: in `judging.py` for one system,
in `mrg.comparison.ranking` for several, or in `mrg.scoring.conclusions` for a run's page.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from string import Formatter
from typing import Any

from mrg.core.labelling import OTHER_LABELER
from mrg.core.text import counted


class Kind(Enum):
    """The kinds of verdict. Each one's value is its wording, with a field for each fact.

    A list is joined by commas, and with the format `and` its last item by that word. The format `NOUN(s)` counts.
    """

    # Parts of other verdicts.
    CONSTANT = "one constant report"
    SHUFFLED = "its own drafts shuffled among the studies"
    CONSTANT_MEANING = "A system that looks at nothing could score as well."
    SHUFFLED_MEANING = "That does not show that a draft fits its own study."
    AGAINST = "{score} ({value:.3f} against {control:z.3f})"
    FOUND = '"{finding}" (finds {found} of {cases})'
    MORE = "{count} more"
    TOPIC = '"{topic}"'

    # Warnings about one system.
    WORSE_THAN_CONTROL = "The system is clearly worse than {control} on {scores}. {meaning}"
    LEVEL_WITH_CONTROL = "The system does not clearly beat {control} on {scores}. {meaning}"
    NO_CONSTANT = "The constant report is unavailable: there is no training split to choose it from."
    NO_SHUFFLED = "The shuffled control is unavailable: it needs two or more studies."
    NEAR_DUPLICATES = "Scored studies with a near-duplicate of a training image, which can flatter a system: {count}."
    LEAD_NEEDS_DUPLICATES = "{verdict} Without them, it no longer clearly beats {control} on {scores}."
    UNAVAILABLE = "Unavailable: {scores}. {reason}"
    BLIND_LABELER = "The scores of {name} say nothing: its labeler sees no finding in any reference. " + OTHER_LABELER
    COLLAPSED = (
        "The system has collapsed to {distinct:distinct report(s)} for {studies} studies, whose references have "
        "{references}. The commonest makes up {percent}% of its drafts."
    )
    EMPTY_DRAFTS = "{empty} of {studies} drafts have no words. They are scored as they are."
    UNDRAFTED = (
        "No draft was made for {failed:,} of {studies:,} studies. The scores leave them out, which can flatter the "
        "system."
    )
    METRIC_FAILED = (
        "The metric of {score} failed on {failed:,} of {studies:,} studies. Its scores leave them out, so another "
        "system's may be of other studies."
    )
    FAILED_STUDIES = "No {what} for {named}"
    CONTROL_FAILED = "The metric of {score} failed on {failed:,} of {pairs:,} control pairs, which are left out."
    FEW_PATIENTS = "With only {patients:patient(s)}, the intervals are narrower than they should be."
    MARKUP = (
        "Headings or markup were found in {drafts:draft(s)}. Like the references, drafts are scored on their target "
        "({target}) as plain text."
    )
    NO_VERDICT = "With only {patients:patient(s)}, no difference is judged: that takes {least}."
    IN_ONE_SEED = "With one of its seeds: {verdict}"

    # A ranking of several systems.
    AHEAD = "On {score}, {leader} is clearly ahead of {systems}."
    RUN_AHEAD = (
        "On {score}, {leader} is clearly ahead of {systems}, as these runs came out. That is no verdict on the "
        "recipes: another seed might reverse it."
    )
    TIED = "On {score}, {leader} ranks first, but these studies cannot tell it from {systems}."
    BEHIND = "On {score}, it is clearly worse than {systems}."
    RUN_BEHIND = "On {score}, it is clearly worse than {systems}, as these runs came out."
    UNSCORED = "It has no {score} on these studies."
    AHEAD_BY_DUPLICATES = "Without near-duplicates of training images, it is no longer clearly ahead of {systems}."
    ONE_SEED = "Trained with one seed, so that the luck of training is not measured: {systems}."
    SWAP_HARMLESS = (
        "With other patients' {swap}, {changed:.0%} of its drafts change, and its {score} is not clearly worse. "
        "That does not show that its {swap} help."
    )

    # The conclusions on a run's page.
    UNTESTED = "The data has no test study, so nothing shows how good this model is."
    OVERFITTED = "These are training studies. They show whether the model can learn, and nothing about new studies."
    NOT_SPECIFIC = "This test does not show that the drafts depend on the study."
    BEATS_ALL = "The drafts depend on the study, and beat the controls on every main score."
    BEATS_SOME = "The drafts depend on the study, but do not beat the controls on every main score."
    WORSE = "It is clearly worse than {control} on {scores:and}."
    UNCLEAR = "It does not clearly beat {control} on {scores:and}."
    BETTER = "It clearly beats {control} on {scores:and}."
    DUPLICATES_HARMLESS = (
        "Test studies with a near-duplicate of a training image: {count}. Without them, it loses no clear lead."
    )
    DUPLICATES_HELP = (
        "Test studies with a near-duplicate of a training image: {count}. Without them, it loses a clear lead on "
        "{scores:and}."
    )
    FINDS = (
        "It finds {found:,} of the references' {cases:,} findings ({share:.0%}), "
        "and states {invented:,} that they lack."
    )
    WRONG_DETAILS = "Of those that it finds, it gives {details:and}."
    WRONG_DETAIL = "{count:,} the wrong {detail}"
    MISSES = "It misses most cases of {findings:and}."
    NO_AUC = "No topic is present in some test studies and absent in others, so the classifier has no score."
    ABOVE_CHANCE = "The classifier is better than guessing, with a mean AUC of {auc:.2f}."
    AT_CHANCE = "The classifier is not clearly better than guessing, with a mean AUC of {auc:.2f}."
    TOPICS_AT_CHANCE = "It is not clearly better than guessing at {topics:and}."

    def __call__(self, **facts: Any) -> "Verdict":
        """Make a verdict of this kind."""
        return Verdict(self, facts)


@dataclass(frozen=True)
class Verdict:
    """One conclusion or warning: its kind, and its facts by name. `str` puts it into words."""

    kind: Kind
    facts: Mapping[str, Any]

    def __str__(self) -> str:
        return _Wording().vformat(self.kind.value, (), self.facts)


def listed(items: Sequence[object], last: str = "and") -> str:
    """Join items with commas, and the last one with a word."""
    return f" {last} ".join(filter(None, [", ".join(map(str, items[:-1])), str(items[-1])]))


class _Wording(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, list):
            return listed(value, format_spec) if format_spec else ", ".join(map(str, value))
        if format_spec.endswith("(s)"):
            return counted(value, format_spec.removesuffix("(s)"))
        return format(value, format_spec)
