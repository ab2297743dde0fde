"""Draft radiology reports from images. Drafts are for a radiologist to review, and for research use.

The public names are those below, and `mrg.sdk` for plugins. They load on first use, so that help needs no torch.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from mrg.core.errors import MrgError

if TYPE_CHECKING:
    from mrg.api.building import assemble, build, load
    from mrg.api.experiments import TuningResult, evaluate, tune
    from mrg.api.findings import findings
    from mrg.api.results import ComparisonResult, ScoreResult
    from mrg.api.run import Run
    from mrg.api.scoring import bench, compare, score
    from mrg.core.building.experiment import Experiment
    from mrg.core.contracts.extractor import Finding
    from mrg.core.prediction.draft import Draft
    from mrg.core.training.stage import TrainingStage
    from mrg.explain.explanation import Explanation
    from mrg.scoring.extraction import StudyFindings

# By default torch's idle OpenMP threads spin for milliseconds, on cores that another busy process needs, and both
# crawl. A short spin still bridges the gap between two operations. OpenMP reads this once, when torch is imported.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")

__all__ = [
    "ComparisonResult",
    "Draft",
    "Experiment",
    "Explanation",
    "Finding",
    "MrgError",
    "Run",
    "ScoreResult",
    "StudyFindings",
    "TrainingStage",
    "TuningResult",
    "assemble",
    "bench",
    "build",
    "compare",
    "evaluate",
    "findings",
    "load",
    "score",
    "tune",
]

_HOMES = {
    "assemble": "mrg.api.building",
    "Experiment": "mrg.core.building.experiment",
    "TrainingStage": "mrg.core.training.stage",
    "build": "mrg.api.building",
    "load": "mrg.api.building",
    "score": "mrg.api.scoring",
    "compare": "mrg.api.scoring",
    "bench": "mrg.api.scoring",
    "evaluate": "mrg.api.experiments",
    "tune": "mrg.api.experiments",
    "TuningResult": "mrg.api.experiments",
    "findings": "mrg.api.findings",
    "Finding": "mrg.core.contracts.extractor",
    "StudyFindings": "mrg.scoring.extraction",
    "ScoreResult": "mrg.api.results",
    "ComparisonResult": "mrg.api.results",
    "Draft": "mrg.core.prediction.draft",
    "Explanation": "mrg.explain.explanation",
    "Run": "mrg.api.run",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'mrg' has no attribute '{name}'")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
