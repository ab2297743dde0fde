"""Passing a text through a recipe's guards."""

from collections.abc import Callable, Sequence

from mrg.core.contracts.guard import COPIED, DraftContext, Guard, Guarded
from mrg.core.contracts.wording import Wording
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError
from mrg.core.recipes.recipe import Recipe
from mrg.core.text import BLANK


def guarded(text: str, guards: Sequence[Guard], context: DraftContext) -> Guarded:
    """Have each guard check what the one before it left."""
    warnings: dict[str, str] = {}
    for guard in guards:
        result = guard.check(text, context)
        if not (
            isinstance(result, Guarded)
            and all(isinstance(each, str) for each in (result.text, *result.warnings.values()))
        ):
            raise MrgError(f"The guard {type(guard).__name__} must return a Guarded, with a text and texts by kind.")
        text, warnings = result.text, {**warnings, **result.warnings}
    return Guarded(text, warnings)


def guarded_topics(names: Sequence[str], recipe: Recipe, wording: Callable[[], Wording]) -> tuple[str, ...]:
    """Put a numbered blank for each topic that was mined from the reports and is particular to one patient."""
    if not any(part.plugin and part.plugin.full_name == DEFAULTS["wording"]["labeler"] for part in recipe.labelers):
        return tuple(names)
    guards, context = [part.make() for part in recipe.guards.values()], DraftContext(wording=wording())

    def is_personal(name: str) -> bool:
        text, warnings = guarded(name, guards, context)
        return context.wording.patients_with(name) > 0 and (text != name or COPIED in warnings)

    return tuple(f"{BLANK} {number}" if is_personal(name) else name for number, name in enumerate(names, 1))
