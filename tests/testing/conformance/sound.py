"""Small plugins that pass every check. Each faulty plugin differs from one of these by its fault alone."""

import re
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy, normalize

from mrg import sdk
from mrg.sdk import Data, Fused, Hit, Memory, Scale, Shape, State, Study

WIDTH = 8


class Mixing:
    """What the sound components do to their vectors, so that one fault can be put into any of them."""

    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(WIDTH, WIDTH)

    def mix(self, values, mask):
        """[batch, positions, width] and its mask to [batch, width]."""
        return Memory(self.layer(values).tanh(), mask, ("token",)).pool("token").values


class Encoder(Mixing, sdk.TextEncoder):
    output = Shape(WIDTH, ("token",))

    def __init__(self, setup):
        super().__init__()
        self.vocabulary, self.words = setup.vocabulary, nn.Embedding(setup.vocabulary.size, WIDTH)

    def prepare(self, text):
        return torch.tensor(self.vocabulary.encode(text))

    def forward(self, ids, mask):
        words = self.words(ids)
        return Memory(words + self.mix(words, mask).unsqueeze(1), mask, ("token",))


class Fusion(Mixing, sdk.Fusion):
    reads: ClassVar = {"text": "prior.report"}
    gives, losses, needs_topics = ("summary",), ("states",), True

    def __init__(self, setup):
        super().__init__()
        self.into, self.states = nn.Linear(setup.inputs["text"].width, WIDTH), nn.Linear(WIDTH, 2 * len(setup.topics))
        self.outputs = {"summary": Shape(WIDTH, ())}

    def hint(self, labels):
        return 0 if labels is None else labels[:, :1].float()

    def to_show(self, text):
        return {"size": text.with_values(text.values.norm(dim=-1, keepdim=True))}

    def forward(self, memories, labels=None):
        values, mask = memories["text"].flat()
        summary = self.mix(self.into(values), mask)
        logits = self.states(summary).unflatten(-1, (-1, 2))
        losses = {} if labels is None else {"states": sdk.state_loss(logits, labels)}
        return Fused({"summary": Memory.full(summary + self.hint(labels), ())}, losses, self.to_show(memories["text"]))


class Prototypes(Fusion):
    """It learns without gradients: label counts, running statistics, and each label's mean summary."""

    def __init__(self, setup):
        super().__init__(setup)
        self.norm = nn.BatchNorm1d(WIDTH)
        self.register_buffer("counts", torch.ones(len(setup.topics)))
        self.register_buffer("sums", torch.zeros(len(setup.topics), WIDTH))

    def learns(self, labels):
        return self.training and labels is not None

    def forward(self, memories, labels=None):
        fused = super().forward(memories, labels)
        summary = fused.memories["summary"].values
        if self.learns(labels):
            self.counts += (labels == State.POSITIVE).sum(0)
            self.sums += (labels == State.POSITIVE).float().T @ summary.detach()
        summary = self.norm(summary) + (self.sums / self.counts[:, None]).mean(0)
        return Fused({"summary": Memory.full(summary, ())}, fused.losses)


class Matching(sdk.Fusion):
    """It serves a loss alone, with a queue of earlier reports as negatives."""

    reads: ClassVar = {"given": "column.technique", "report": "target.report"}
    losses = ("match",)

    def __init__(self, setup):
        super().__init__()
        self.layer = nn.Linear(setup.inputs["given"].width, setup.inputs["report"].width)
        self.register_buffer("queue", torch.zeros(6, setup.inputs["report"].width), persistent=False)

    def queues(self):
        return self.training

    def pooled(self, memory):
        return memory.pool("token").values

    def forward(self, memories, labels=None):
        given, report = self.layer(self.pooled(memories["given"])), self.pooled(memories["report"])
        loss = cross_entropy(given @ torch.cat([report, self.queue]).T, torch.arange(len(given), device=given.device))
        if self.queues():
            self.queue = torch.cat([report.detach(), self.queue])[: len(self.queue)]
        return Fused({}, {"match": loss})


class Decoder(Mixing, sdk.TokenDecoder):
    """It relies on the contract's own `start`, `step` and `select`."""

    def __init__(self, setup):
        super().__init__()
        self.vocabulary = setup.vocabulary
        self.into = nn.Linear(setup.inputs["prior.report"].width, WIDTH)
        self.words, self.out = nn.Embedding(self.vocabulary.size, WIDTH), nn.Linear(WIDTH, self.vocabulary.size)

    def context(self, memories):
        values, mask = memories["prior.report"].flat()
        return self.mix(self.into(values), mask).unsqueeze(1)

    def along(self, words):
        return words.cumsum(1)

    def forward(self, memories, tokens):
        return self.out(self.along(self.words(tokens)) + self.context(memories))


class CachingDecoder(Decoder):
    def start(self, memories, beams):
        context = self.context(memories)
        return context, context.new_zeros(len(context), beams, WIDTH)

    def step(self, state, tokens):
        context, total = state[0], state[1] + self.words(tokens)
        return self.out(total + context), (context, total)

    def select(self, state, parents, studies):
        context, total = state if studies is None else (each[studies] for each in state)
        return context, total.take_along_dim(parents.unsqueeze(-1), 1)

    def show(self, memories, tokens):
        _, mask = memories["prior.report"].flat()
        return {"text": memories["prior.report"].attention(mask.unsqueeze(1).expand(-1, tokens.shape[1], -1).float())}


class CountingDecoder(CachingDecoder):
    """It has a loss of its own, and favours the words that training met most."""

    losses = ("length",)

    def __init__(self, setup):
        super().__init__(setup)
        self.register_buffer("counts", torch.ones(self.vocabulary.size))

    def context(self, memories):
        return super().context(memories) + self.counts.softmax(0) @ self.words.weight

    def keep(self, targets):
        if self.training:
            self.counts += targets.tokens[targets.mask].bincount(minlength=len(self.counts))

    def lengths(self, targets):
        return targets.mask.sum(1)

    def compute_losses(self, memories, targets):
        self.keep(targets)
        return {"length": (self.context(memories).sum((1, 2)) - self.lengths(targets)).abs().mean()}


class Prompted(Decoder, sdk.PromptedDecoder):
    def __init__(self, setup):
        super().__init__(replace(setup, inputs={"prior.report": Shape(3, ("token",))}))

    @classmethod
    def prompt_inputs_for(cls, options):
        return "images", "indication", "column.technique"

    def prepare_prompt(self, images, texts):
        assert not texts.prior_reports
        ids = self.vocabulary.encode(f"{texts.indication} {texts.columns['technique']}")
        colours = np.array([np.asarray(image).mean((0, 1)) / 255 for image in images], dtype=np.float32)
        return {"ids": torch.tensor(ids, dtype=torch.long), "colours": torch.from_numpy(colours)}

    def context(self, memories):
        ids = memories["prompt.ids"]
        text = self.mix(self.words(ids.values.squeeze(-1)), ids.mask).unsqueeze(1)
        return text + super().context({"prior.report": memories["prompt.colours"]})


class ZeroShot(Prompted):
    def __init__(self, setup):
        super().__init__(setup)
        self.requires_grad_(False)


class Writer(sdk.TextDecoder):
    def __init__(self, setup):
        super().__init__()

    def write(self, memories, texts):
        return [" ".join(each.prior_reports) for each in texts]


class Interpreter(Mixing, sdk.Interpreter):
    def __init__(self, setup):
        super().__init__()
        self.words, self.states = nn.Embedding(setup.vocabulary.size, WIDTH), nn.Linear(WIDTH, 2 * len(setup.topics))

    def embed(self, words):
        return words @ self.words.weight if words.is_floating_point() else self.words(words)

    def forward(self, words, mask):
        return self.states(self.mix(self.embed(words), mask)).unflatten(-1, (-1, 2))


class Retriever(sdk.Retriever):
    uses_bank, k = True, 1

    def scores(self, exams, candidates):
        cosines = normalize(candidates.embed(exams)) @ normalize(candidates.embed_bank()).T
        return cosines.masked_fill(~candidates.eligible(exams), -torch.inf)

    def retrieve(self, exams, candidates):
        scores, rows = (each.tolist() for each in self.scores(exams, candidates).max(1))
        return [[Hit(candidates.bank[row], s)] if s > -np.inf else [] for s, row in zip(scores, rows, strict=True)]


class FittedRetriever(Retriever, sdk.FittedRetriever):
    def fit(self, bank):
        return {"bonus": torch.tensor([float("edema" in report) for report in bank.reports])}

    def load_state(self, state):
        self.bonus = state["bonus"]

    def scores(self, exams, candidates):
        return super().scores(exams, candidates) + self.bonus


class Reranker(sdk.Reranker):
    def fit(self, train):
        return {"length": float(np.mean([len(reference.report) for _, reference in train]))}

    def load_state(self, state):
        self.length = state["length"]

    def score(self, study):
        return [-abs(len(text) - self.length) for text in study.hypotheses]


class Protocol(sdk.TextProtocol):
    def report(self, text):
        return " ".join(text.lower().split())


class Metric(sdk.Metric):
    scores: ClassVar = {"overlap": Scale()}

    def overlap(self, given, wanted):
        return len(given & wanted) / max(1, len(given | wanted))

    def statistics(self, reports, references):
        pairs = zip(reports, references, strict=True)
        return np.array([[self.overlap(set(given.split()), set(wanted.split()))] for given, wanted in pairs])


class Extractor(sdk.Extractor):
    def findings_of(self, report):
        return [sdk.Finding(name=each[0], span=each.span()) for each in re.finditer("edema|cardiomegaly|积液", report)]

    def extract(self, reports):
        return [self.findings_of(report) for report in reports]

    def unread(self, report):
        return [each.span() for each in re.finditer("Streaky atelectasis", report)]


class Labeler(sdk.Labeler):
    topics = ("edema", "cardiomegaly")

    def label(self, reports):
        found = [[topic in report for topic in self.topics] for report in reports]
        return np.where(found, State.POSITIVE, State.UNMENTIONED).astype(np.int8).reshape(-1, len(self.topics))


class Dataset(sdk.Dataset):
    @classmethod
    def recognises(cls, path):
        return any(path.glob("*.report"))

    def study(self, file: Path):
        return Study(file.stem, file.stem, (file.with_suffix(".png"),), report=file.read_text())

    def read(self, path):
        return Data([self.study(file) for file in sorted(path.glob("*.report"))])


class Deidentifier(sdk.Deidentifier):
    def find(self, texts, known, words):
        return [[sdk.Identifier(*each.span(), "id") for each in re.finditer(r"\d{8}", text)] for text in texts]


class Splitter(sdk.Splitter):
    def split(self, report):
        before, heading, findings = report.partition("FINDINGS:")
        return {"indication": before, "findings": findings} if heading else {}


class Guard(sdk.Guard):
    def check(self, text, context):
        return sdk.Guarded(text, {"doubt": "It is unsure."} if "may" in text else {})


SOUND = {
    Guard: "guard",
    Splitter: "splitter",
    Deidentifier: "deidentifier",
    Encoder: "encoder",
    Fusion: "fusion",
    Prototypes: "fusion",
    Matching: "fusion",
    CountingDecoder: "decoder",
    Prompted: "decoder",
    ZeroShot: "decoder",
    Decoder: "decoder",
    CachingDecoder: "decoder",
    Writer: "decoder",
    Interpreter: "interpreter",
    Retriever: "retriever",
    FittedRetriever: "retriever",
    Reranker: "reranker",
    Protocol: "protocol",
    Metric: "metric",
    Extractor: "extractor",
    Labeler: "labeler",
    Dataset: "dataset",
}
