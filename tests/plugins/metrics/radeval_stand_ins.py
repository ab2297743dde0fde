"""A script for RadEval's environment: it saves tiny random models where RadEval looks for its real ones.

It then scores the `reports` and `references` of the JSON file that it is given through RadEval's public interface, and
adds the results to that file. HF_HOME and XDG_CACHE_HOME must name a scratch folder, and the hub must be offline.
"""

import json
import os
import re
import sys
from pathlib import Path
from unittest.mock import patch

import radeval
import torch
import transformers as hf

sys.modules["RadEval"] = radeval
CACHE, HUB = Path(os.environ["XDG_CACHE_HOME"]), Path(os.environ["HF_HOME"]) / "hub"
TINY = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "initializer_range": 0.5}


def snapshot(repository, cache=HUB):
    folder = cache / f"models--{repository.replace('/', '--')}"
    for part in ("refs", f"snapshots/{'0' * 40}"):
        (folder / part).mkdir(parents=True)
    (folder / "refs/main").write_text("0" * 40)
    return folder / "snapshots" / ("0" * 40)


def save_transformers(texts):
    words = sorted(set(re.findall(r"\w+|\S", " ".join(texts).lower())))
    vocabulary = {word: n for n, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])}
    tokenizer = hf.BertTokenizer(vocab=vocabulary, model_max_length=512)
    sizes = TINY | {"vocab_size": len(vocabulary), "num_hidden_layers": 1}
    tags = ["O", *(f"B-{kind}" for kind in ("ANATOMY", "DISEASE", "NON-DISEASE"))]
    models = {
        "bert-base-uncased": hf.BertModel(hf.BertConfig(**sizes)),
        "distilroberta-base": hf.BertModel(hf.BertConfig(**sizes | {"num_hidden_layers": 5})),
        "FremyCompany/BioLORD-2023-C": hf.BertModel(hf.BertConfig(**sizes)),
        "Angelakeke/RaTE-NER-Deberta": hf.BertForTokenClassification(
            hf.BertConfig(**sizes, id2label=dict(enumerate(tags)))
        ),
    }
    for name, model in models.items():
        model.save_pretrained(folder := snapshot(name))
        tokenizer.save_pretrained(folder)
    heads = torch.nn.ModuleList(torch.nn.Linear(16, classes) for classes in [4] * 13 + [2])
    chexbert = torch.nn.ModuleDict({"bert": models["bert-base-uncased"], "linear_heads": heads})
    folder = snapshot("StanfordAIMI/RRG_scorers", CACHE / "chexbert")
    torch.save({"model_state_dict": chexbert.state_dict()}, folder / "chexbert.pth")


def save_green():
    """A model that answers every prompt with one token, which spells a verdict of three matches and one error."""
    from tokenizers import Tokenizer, models, pre_tokenizers

    verdict = "[Explanation]: -\n\n[Clinically Significant Errors]:\n(a) False: 1. -\n\n[Matched Findings]:\n3. -"
    words = Tokenizer(models.WordLevel({verdict: 0, "</s>": 1, "<unk>": 2}, unk_token="<unk>"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    folder = snapshot("StanfordAIMI/GREEN-radllama2-7b")
    hf.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="</s>", unk_token="<unk>").save_pretrained(folder)
    model = hf.LlamaForCausalLM(hf.LlamaConfig(**TINY, vocab_size=3, num_hidden_layers=1))
    torch.nn.init.zeros_(model.lm_head.weight)
    model.generation_config.max_new_tokens = 1
    model.save_pretrained(folder)


def save_radgraph(name):
    from radeval.metrics.radgraph import RadGraph

    folder = CACHE / "radgraph/0.1.18" / name
    (folder / "vocabulary").mkdir(parents=True)
    labels = {"ner": "\nANAT-DP\nOBS-DP\nOBS-DA\n", "relation": "\nmodify\nlocated_at\n"}
    for kind, lines in labels.items():
        (folder / f"vocabulary/{name}__{kind}_labels.txt").write_text(lines)
    (folder / "vocabulary/non_padded_namespaces.txt").write_text("*labels\n*tags\n")
    bert = {"bert": {"model_name": "bert-base-uncased", "max_length": 512}}
    events = {"trigger_spans_per_word": 0.3, "argument_spans_per_word": 0.8, "loss_weights": {}}
    model = {
        **{"type": "dygie", "initializer": {}, "module_initializer": {}, "embedder": {"token_embedders": bert}},
        **{"feature_size": 4, "max_span_width": 1, "target_task": "relation"},
        "feedforward_params": {"num_layers": 1, "hidden_dims": 8, "dropout": 0.0},
        "loss_weights": {"ner": 1, "relation": 1, "coref": 0, "events": 0},
        "modules": {
            **{"ner": {}, "relation": {"spans_per_word": 0.5}, "events": events},
            "coref": {"spans_per_word": 0.3, "max_antecedents": 2},
        },
    }
    reader = {"token_indexers": bert, "max_span_width": 1}
    (folder / "config.json").write_text(json.dumps({"dataset_reader": reader, "model": model}))
    load = torch.load
    with (
        patch("torch.load", lambda path, **options: {} if "weights.th" in str(path) else load(path, **options)),
        patch("torch.nn.Module.load_state_dict"),
    ):
        torch.save(RadGraph(model_type=name).model.state_dict(), folder / "weights.th")


def main(path):
    given = json.loads(path.read_text())
    torch.manual_seed(0)
    save_transformers(given["reports"] + given["references"])
    save_green()
    save_radgraph("radgraph")
    save_radgraph("radgraph-xl")
    names = ["radgraph", "radgraph_radcliq", "radcliq", "ratescore", "green"]
    scorer = radeval.RadEval(metrics=names, per_sample=True, show_progress=False)
    scores = scorer(refs=given["references"], hyps=given["reports"])
    from radeval.metrics.RadCliQv1.semb_score import semantic_embedding_scores

    scores["semb"] = semantic_embedding_scores(given["references"], given["reports"])
    # RadCliQ's regression needs no weights.
    composite = scorer.radcliq_scorer
    composite._compute_sub_metrics = lambda *_: given["parts"]
    scores["regression"] = composite.predict([], [])[1]
    path.write_text(json.dumps(given | {key: list(map(float, values)) for key, values in scores.items()}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
