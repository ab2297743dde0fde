"""Scores reports with RadEval, as a script in an environment that has RadEval and need not have mrg.

Each line of standard input is a JSON request, and gets one line back. The first names the metric, and the others give
`reports` and `references`. The controls score the same texts a dozen times, so what a model reads in a text is kept.
"""

import json
import os
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib import import_module
from importlib.metadata import version
from typing import Any

Score = Callable[[list[str], list[str]], Sequence[Sequence[Any]]]
"""Takes reports and references, and returns a column of per-study values for each score."""

_remembered = lru_cache(maxsize=65536)


def _radeval(module: str) -> Any:
    return import_module(f"radeval.metrics.{module}")


def _remember_graphs(model: Any) -> None:
    """Have a RadGraph model read each text once. A text that it skips is then an error, and not an empty graph."""
    forward = model.forward
    graph = _remembered(lambda text: forward([text])["0"])
    model.forward = lambda texts: {str(number): graph(text) for number, text in enumerate(texts)}


def _remember_embeddings(model: Any) -> None:
    embed = model.get_embeddings
    embedding = _remembered(lambda text: embed([text])[0])
    model.get_embeddings = lambda texts: list(map(embedding, texts))


def _load_radgraph(device: str) -> Score:
    scorer = _radeval("radgraph").F1RadGraph(reward_level="all", model_type="radgraph-xl")
    _remember_graphs(scorer.radgraph)
    return lambda reports, references: scorer(refs=references, hyps=reports)[1]


def _load_radcliq(device: str) -> Score:
    scorer = _radeval("RadCliQv1.radcliq").CompositeMetric()
    _remember_graphs(scorer._radgraph)
    _remember_embeddings(scorer._chexbert)
    compute_parts, parts, known = scorer._compute_sub_metrics, dict[str, Any](), list[Any]()

    def keep_parts(references: list[str], reports: list[str]) -> dict[str, Any]:
        parts.update(compute_parts(references, reports))
        return parts

    def score(reports: list[str], references: list[str]) -> list[Any]:
        # The package keeps its idf weights by the address of the list, which another list can come to have.
        if references != known:
            known[:], scorer._bert_scorer = references, None
        values = scorer.predict(known, reports)[1]
        return [*(parts[name] for name in ("radgraph", "bertscore", "semb_score", "bleu_score")), values]

    scorer._compute_sub_metrics = keep_parts
    return score


def _load_chexbert_similarity(device: str) -> Score:
    module = _radeval("RadCliQv1.semb_score")
    model = module.F1CheXbert(device=device)
    _remember_embeddings(model)
    module.F1CheXbert = lambda device: model  # The function would load the weights again on each call.
    return lambda reports, references: [module.semantic_embedding_scores(references, reports, device=device)]


def _load_ratescore(device: str) -> Score:
    module, split = _radeval("RaTEScore.scorer"), _radeval("RaTEScore.utils").sentence_split
    scorer, run_ner = module.RaTEScore(use_gpu=device == "cuda"), module.run_ner

    @_remembered
    def entities(text: str) -> list[Any]:
        # Given several texts, the package drops one without a sentence, and so pairs the rest with the wrong studies.
        if not split([text])[0]:
            return []
        return run_ner([text], scorer.idx2label, scorer.tokenizer, scorer.model, scorer.device, scorer.batch_size)[0]

    module.run_ner = lambda texts, *_: list(map(entities, texts))
    return lambda reports, references: [scorer.compute_score(candidate_list=reports, reference_list=references)[0]]


def _load_green(device: str) -> Score:
    scorer = _radeval("green_score.green").GREEN("StanfordAIMI/GREEN-radllama2-7b", cpu=device == "cpu")
    return lambda reports, references: [scorer(refs=references, hyps=reports)[2]]


_METRICS = {
    "radgraph": _load_radgraph,
    "radcliq": _load_radcliq,
    "chexbert-similarity": _load_chexbert_similarity,
    "ratescore": _load_ratescore,
    "green": _load_green,
}


def _leave_process_group() -> None:
    """Under torchrun, see only the GPU of the process that asked, and do not pass for one of the group."""
    if (rank := os.environ.get("LOCAL_RANK")) is not None:
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        os.environ["CUDA_VISIBLE_DEVICES"] = rank if visible is None else "".join(visible.split(",")[int(rank) :][:1])
    for name in ("RANK", "LOCAL_RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT"):
        os.environ.pop(name, None)


def load(request: dict[str, str]) -> Score:
    """Check the environment, and load the requested metric on its device."""
    if (found := version("radeval")) != request["version"]:
        raise RuntimeError(f"it has RadEval {found}, and mrg needs {request['version']}.")
    _leave_process_group()
    # RadEval takes a GPU if it sees one, and otherwise the CPU, whatever was asked.
    if request["device"] == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
    elif not import_module("torch").cuda.is_available():
        raise RuntimeError("the device is 'cuda', but the torch of that environment sees no GPU.")
    # Its copy of RadGraph still imports the package under an earlier name.
    sys.modules["RadEval"] = import_module("radeval")
    return _METRICS[request["metric"]](request["device"])


def main() -> None:
    """Answer each request of standard input with its rows, or with an error."""
    # The libraries print, so the answers get the true standard output to themselves.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    score, answer = None, dict[str, Any]()
    for request in map(json.loads, sys.stdin):
        try:
            if score is None:
                score = load(request)
            else:
                rows = zip(*score(request["reports"], request["references"]), strict=True)
                answer = {"rows": [[None if value is None else float(value) for value in row] for row in rows]}
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"}
        print(json.dumps(answer), file=answers)


if __name__ == "__main__":
    main()
