"""The contracts and helpers for plugin authors.

Names are imported when first used, so a plugin that needs no tensors does not wait for torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mrg.core.contracts.components import (
        Corpus,
        DecoderInput,
        Fused,
        Fusion,
        ImageEncoder,
        Interpreter,
        Memories,
        Prior,
        PromptedDecoder,
        Setup,
        Targets,
        TextDecoder,
        TextEncoder,
        Texts,
        TokenDecoder,
    )
    from mrg.core.contracts.dataset import Archive, Data, Dataset, Download, Excluded, Problem
    from mrg.core.contracts.deidentifier import Deidentifier, Identifier
    from mrg.core.contracts.extractor import Change, Extractor, Finding, FindingState, Side, Span
    from mrg.core.contracts.guard import COPIED, DraftContext, Guard, Guarded
    from mrg.core.contracts.jobs import ExtractionError, Failure
    from mrg.core.contracts.labeler import Labeler
    from mrg.core.contracts.locator import Locator, TrueBoxes
    from mrg.core.contracts.memory import Memory, Shape
    from mrg.core.contracts.metric import Metric, Scale, Statistics, Sums
    from mrg.core.contracts.protocol import TextProtocol
    from mrg.core.contracts.reading import Reading
    from mrg.core.contracts.reranker import (
        FINDINGS_F1,
        FindingBox,
        NBest,
        RatedFinding,
        Rating,
        RatingReranker,
        Reference,
        Reranker,
        RerankerContext,
        Sentence,
        ShallowFusion,
        SimilarCases,
    )
    from mrg.core.contracts.retriever import (
        Candidates,
        Exam,
        FittedRetriever,
        Hit,
        Retriever,
        TrainingBank,
        VotingRetriever,
    )
    from mrg.core.contracts.splitter import Splitter
    from mrg.core.contracts.states import presence, state_classes, state_loss
    from mrg.core.contracts.study import Box, State, Study
    from mrg.core.contracts.vocabulary import Vocabulary
    from mrg.core.contracts.wording import SHARED_BY, Wording
    from mrg.core.data.description import Content, Description, describe_file, reasons_to_pass_over
    from mrg.core.data.masking import Masked, Masker
    from mrg.core.data.positions import Position
    from mrg.core.data.rejections import rejected_by
    from mrg.core.data.views import view_name, view_order
    from mrg.core.errors import MrgError, install_extra, suggest
    from mrg.core.evaluation.topics import auc
    from mrg.core.findings.comparison import ERRORS, Outcome, compare_findings, direction_of, is_supported, sides_of
    from mrg.core.findings.coverage import coverage_of
    from mrg.core.findings.reading import extractor_name, make_extractor, read_findings, try_read_findings
    from mrg.core.findings.topics import WORDING, split_topic, topic_of
    from mrg.core.io.cells import normalise_cell, parse_split, parse_state, parse_text
    from mrg.core.io.dicom_attributes import is_dicom_file
    from mrg.core.io.package_data import package_yaml
    from mrg.core.io.tables import read_table
    from mrg.core.io.text import read_text
    from mrg.core.io.yaml import read_yaml
    from mrg.core.registry.discovery import API_VERSION
    from mrg.core.registry.events import listens
    from mrg.core.registry.options import make_plugin
    from mrg.core.reply_cache import ReplyCache
    from mrg.core.runs.loading import load_interpreter
    from mrg.core.segmenter import (
        FULL_STOPS,
        HAN,
        KANA,
        RARE_HAN,
        STOPS,
        UNSPACED,
        is_han,
        is_unspaced,
        sentence_end,
        split_clauses,
        split_sentences,
        split_words,
        word_spans,
    )
    from mrg.core.text import BLANK, counted
    from mrg.patients.grouping import patient_keys, study_patient
    from mrg.patients.identity import Identity, identity_of
    from mrg.testing.conformance.cases import conformance_cases

_HOMES = {
    "core.contracts.components": "Corpus DecoderInput Fused Fusion ImageEncoder Interpreter Memories Prior "
    "PromptedDecoder Setup Targets TextDecoder TextEncoder Texts TokenDecoder",
    "core.contracts.dataset": "Archive Data Dataset Download Excluded Problem",
    "core.contracts.deidentifier": "Deidentifier Identifier",
    "core.contracts.extractor": "Change Extractor Finding FindingState Side Span",
    "core.contracts.guard": "COPIED DraftContext Guard Guarded",
    "core.contracts.jobs": "ExtractionError Failure",
    "core.contracts.labeler": "Labeler",
    "core.contracts.locator": "Locator TrueBoxes",
    "core.contracts.memory": "Memory Shape",
    "core.contracts.metric": "Metric Scale Statistics Sums",
    "core.contracts.protocol": "TextProtocol",
    "core.contracts.reading": "Reading",
    "core.contracts.reranker": "FINDINGS_F1 FindingBox NBest RatedFinding Rating RatingReranker Reference Reranker "
    "RerankerContext Sentence ShallowFusion SimilarCases",
    "core.contracts.retriever": "Candidates Exam FittedRetriever Hit Retriever TrainingBank VotingRetriever",
    "core.contracts.splitter": "Splitter",
    "core.contracts.states": "presence state_classes state_loss",
    "core.contracts.study": "Box State Study",
    "core.contracts.vocabulary": "Vocabulary",
    "core.contracts.wording": "SHARED_BY Wording",
    "core.data.description": "Content Description describe_file reasons_to_pass_over",
    "core.data.masking": "Masked Masker",
    "core.data.rejections": "rejected_by",
    "core.data.views": "view_name view_order",
    "core.data.positions": "Position",
    "core.errors": "MrgError install_extra suggest",
    "core.evaluation.topics": "auc",
    "core.findings.comparison": "ERRORS Outcome compare_findings direction_of is_supported sides_of",
    "core.findings.coverage": "coverage_of",
    "core.findings.reading": "extractor_name make_extractor read_findings try_read_findings",
    "core.findings.topics": "WORDING split_topic topic_of",
    "core.io.cells": "normalise_cell parse_split parse_state parse_text",
    "core.io.dicom_attributes": "is_dicom_file",
    "core.io.package_data": "package_yaml",
    "core.io.tables": "read_table",
    "core.io.text": "read_text",
    "core.io.yaml": "read_yaml",
    "core.registry.discovery": "API_VERSION",
    "core.registry.events": "listens",
    "core.registry.options": "make_plugin",
    "core.reply_cache": "ReplyCache",
    "core.runs.loading": "load_interpreter",
    "core.segmenter": "FULL_STOPS HAN KANA RARE_HAN STOPS UNSPACED is_han is_unspaced sentence_end split_clauses "
    "split_sentences split_words word_spans",
    "core.text": "BLANK counted",
    "patients.grouping": "patient_keys study_patient",
    "patients.identity": "Identity identity_of",
    "testing.conformance.cases": "conformance_cases",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

__all__ = [
    "API_VERSION",
    "BLANK",
    "COPIED",
    "ERRORS",
    "FINDINGS_F1",
    "FULL_STOPS",
    "HAN",
    "KANA",
    "RARE_HAN",
    "SHARED_BY",
    "STOPS",
    "UNSPACED",
    "WORDING",
    "Archive",
    "Box",
    "Candidates",
    "Change",
    "Content",
    "Corpus",
    "Data",
    "Dataset",
    "DecoderInput",
    "Deidentifier",
    "Description",
    "Download",
    "DraftContext",
    "Exam",
    "Excluded",
    "ExtractionError",
    "Extractor",
    "Failure",
    "Finding",
    "FindingBox",
    "FindingState",
    "FittedRetriever",
    "Fused",
    "Fusion",
    "Guard",
    "Guarded",
    "Hit",
    "Identifier",
    "Identity",
    "ImageEncoder",
    "Interpreter",
    "Labeler",
    "Locator",
    "Masked",
    "Masker",
    "Memories",
    "Memory",
    "Metric",
    "MrgError",
    "NBest",
    "Outcome",
    "Position",
    "Prior",
    "Problem",
    "PromptedDecoder",
    "RatedFinding",
    "Rating",
    "RatingReranker",
    "Reading",
    "Reference",
    "ReplyCache",
    "Reranker",
    "RerankerContext",
    "Retriever",
    "Scale",
    "Sentence",
    "Setup",
    "ShallowFusion",
    "Shape",
    "Side",
    "SimilarCases",
    "Span",
    "Splitter",
    "State",
    "Statistics",
    "Study",
    "Sums",
    "Targets",
    "TextDecoder",
    "TextEncoder",
    "TextProtocol",
    "Texts",
    "TokenDecoder",
    "TrainingBank",
    "TrueBoxes",
    "Vocabulary",
    "VotingRetriever",
    "Wording",
    "auc",
    "compare_findings",
    "conformance_cases",
    "counted",
    "coverage_of",
    "describe_file",
    "direction_of",
    "extractor_name",
    "identity_of",
    "install_extra",
    "is_dicom_file",
    "is_han",
    "is_supported",
    "is_unspaced",
    "listens",
    "load_interpreter",
    "make_extractor",
    "make_plugin",
    "normalise_cell",
    "package_yaml",
    "parse_split",
    "parse_state",
    "parse_text",
    "patient_keys",
    "presence",
    "read_findings",
    "read_table",
    "read_text",
    "read_yaml",
    "reasons_to_pass_over",
    "rejected_by",
    "sentence_end",
    "sides_of",
    "split_clauses",
    "split_sentences",
    "split_topic",
    "split_words",
    "state_classes",
    "state_loss",
    "study_patient",
    "suggest",
    "topic_of",
    "try_read_findings",
    "view_name",
    "view_order",
    "word_spans",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOME_OF:
            raise AttributeError(f"module 'mrg.sdk' has no attribute '{name}'")
        return getattr(import_module(f"mrg.{_HOME_OF[name]}"), name)
