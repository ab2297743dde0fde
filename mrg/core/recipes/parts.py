"""One plugin in a recipe: its name, its options and what it reads."""

from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_jsonable_python

from mrg.core.contracts.components import Fusion, ImageEncoder, Interpreter, TextDecoder, TextEncoder, TokenDecoder
from mrg.core.contracts.deidentifier import Deidentifier
from mrg.core.contracts.extractor import Extractor
from mrg.core.contracts.guard import Guard
from mrg.core.contracts.labeler import Labeler
from mrg.core.contracts.metric import Metric
from mrg.core.contracts.reranker import Reranker
from mrg.core.contracts.retriever import Retriever
from mrg.core.errors import MrgError
from mrg.core.recipes.sections import section_of
from mrg.core.recipes.settings import FineTuning
from mrg.core.registry.discovery import Kind, Plugin, installed
from mrg.core.registry.options import check_options, options_of

_CONTRACTS: dict[Kind, tuple[type, ...]] = {
    "encoder": (ImageEncoder, TextEncoder),
    "fusion": (Fusion,),
    "decoder": (TokenDecoder, TextDecoder),
    "interpreter": (Interpreter,),
    "retriever": (Retriever,),
    "reranker": (Reranker,),
    "guard": (Guard,),
    "metric": (Metric,),
    "extractor": (Extractor,),
    "labeler": (Labeler,),
    "deidentifier": (Deidentifier,),
}
FEATURE_PRECISIONS = ("fp16", "fp32")
_READERS = ("encoder", "fusion", "decoder", "retriever")


@dataclass
class Part:
    """One plugin's entry in a recipe, with its checked options."""

    where: str
    """Its key in the recipe."""
    use: str = ""
    plugin: Plugin | None = None
    cls: Any = None
    """The plugin's class. None only while a faulty recipe is being checked."""
    options: dict[str, Any] = field(default_factory=dict)
    reads: Any = None
    """The inputs that it reads: as the recipe gives them, and later with the defaults filled in."""
    frozen: bool = False
    feature_precision: str = "fp16"
    """The precision in which a frozen encoder's features are kept and read."""
    grid: int | None = None
    """The side to which the core pools the patches of an image encoder that has no such option of its own."""
    finetune: FineTuning | None = None
    """How an image encoder's last blocks learn the findings before any stage."""
    inherited: dict[str, Any] = field(default_factory=dict)
    """The options that it leaves to the rest of the recipe. They are not saved with it."""

    def is_a(self, contract: type) -> bool:
        """Tell whether the plugin has this contract."""
        return self.cls is not None and issubclass(self.cls, contract)

    def make(self, *setup: object) -> Any:
        """Make an instance. An error of its constructor is given the part's key."""
        try:
            return self.cls(*setup, **self.options | self.inherited)
        except (MrgError, ValueError) as error:
            raise MrgError(f"{self.where}: " + getattr(error, "message", str(error))) from error

    def as_tree(self) -> dict[str, Any]:
        """Return the entry as plain data."""
        tree = {"use": self.use, **to_jsonable_python(self.options)}
        if self.plugin and self.plugin.kind == "encoder":
            tree["frozen"] = self.frozen
        if self.feature_precision != "fp16":
            tree["feature_precision"] = self.feature_precision
        if self.grid:
            tree["grid"] = self.grid
        if self.finetune:
            tree["finetune"] = self.finetune.model_dump()
        return tree if self.reads is None else tree | {"reads": self.reads}


def is_core_key(key: str, cls: type) -> bool:
    """Tell whether `grid` or `finetune` is the core's for this plugin: an image encoder without such an option."""
    return issubclass(cls, ImageEncoder) and key not in options_of(cls)


def read_part(kind: Kind, given: object, where: str, problems: list[str], hint: str = "") -> Part:
    """Parse a plugin's entry in a recipe. `hint` is added to the complaint about a part that names no plugin."""
    part = Part(where)
    options = {"use": given} if isinstance(given, str) else dict(given) if isinstance(given, dict) else {}
    if kind in _READERS:
        part.reads = options.pop("reads", None)
    if kind == "encoder":
        if not isinstance(frozen := options.pop("frozen", None), bool | None):
            problems.append(f"{where}.frozen: should be true or false, not {frozen!r}.")
        part.frozen, part.feature_precision = bool(frozen), options.pop("feature_precision", None) or "fp16"
        if part.feature_precision not in FEATURE_PRECISIONS:
            problems.append(f"{where}.feature_precision: should be fp16 or fp32, not {part.feature_precision!r}.")
    if not isinstance(use := options.pop("use", None), str):
        problems.append(f"{where}: name the {kind} plugin with 'use'. `mrg plugins` lists them.{hint}")
        return part
    try:
        part.use, part.plugin = use, installed().find(kind, use)
        cls = part.plugin.load()
    except MrgError as error:
        problems.append(f"{where}.use: {error}")
        return part
    if isinstance(cls, type) and issubclass(cls, _CONTRACTS[kind]):
        if is_core_key("grid", cls) and (grid := options.pop("grid", None)) is not None:
            if type(grid) is int and grid > 0:
                part.grid = grid
            else:
                problems.append(f"{where}.grid: should be a whole number of at least 1, not {grid!r}.")
        if is_core_key("finetune", cls) and (finetune := options.pop("finetune", None)) not in (None, False):
            part.finetune = section_of(FineTuning, {} if finetune is True else finetune, f"{where}.finetune", problems)
        part.cls, part.options = cls, check_options(cls, options, where, problems)
    else:
        names = " or ".join(f"mrg.sdk.{contract.__name__}" for contract in _CONTRACTS[kind])
        problems.append(f"{where}.use: '{part.plugin.full_name}' is not a subclass of {names}.")
    return part
