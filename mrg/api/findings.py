"""`mrg findings`, for programs. Import it from `mrg`."""

from collections.abc import Mapping
from os import PathLike, fspath
from typing import Any

from mrg.api.argument_names import as_argument, errors_for_python
from mrg.core.defaults import DEFAULTS
from mrg.core.findings.reading import fitted_extractor
from mrg.core.registry.events import Events
from mrg.progress import Display
from mrg.scoring.extraction import Extraction, StudyFindings
from mrg.scoring.extractor_specs import extractor_specs
from mrg.scoring.report_data import data_settings
from mrg.scoring.sources import Source


@errors_for_python()
def findings(
    data: Source,
    *,
    extractor: str | Mapping[str, Any] | None = None,
    terms: str | PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    quiet: bool = False,
) -> list[StudyFindings]:
    """Read each study's findings from its report, as `mrg findings` does, in the order of the data.

    data: a list of texts, a mapping of texts by study id, a data frame, a table of reports or a data set.
    extractor: its name, or a mapping of `use` and its options. By default, `lexicon`.
    terms: a YAML file of your own terms, for the lexicon.
    settings: keys of a recipe's `data`, such as `target`, `columns` and `skip_bad`.
    """
    [spec] = extractor_specs([extractor or DEFAULTS["extractor"]], {"terms": fspath(terms)} if terms else {})
    events = Events(Display(warnings_only=quiet, word_setting=as_argument))
    extraction = Extraction(data, fitted_extractor(spec), data_settings(settings or {}), events)
    for warning in extraction.warnings:
        events.warn(warning)
    read = list(extraction)
    extraction.raise_failures()
    return read
