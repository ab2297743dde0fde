api: 1
recipes: recipes
hooks:
  - mrg.plugins.listeners.tensorboard:TensorBoard
  - mrg.plugins.listeners.mlflow:MLflow
  - mrg.plugins.listeners.wandb:WeightsAndBiases
plugins:
  encoder:
    torchvision:
      target: mrg.plugins.encoders.cnn:TorchvisionEncoder
      summary: A torchvision CNN's feature map, with weights from torchvision, a hub repository or a file.
      trial: {weights: none, size: 32, drop_blocks: 2}
    bilstm:
      target: mrg.plugins.encoders.bilstm:BiLstmEncoder
      summary: A bidirectional LSTM along a text (DeltaNet).
      trial: {width: 16}
    transformer:
      target: mrg.plugins.encoders.transformer:TransformerEncoder
      summary: A transformer along a text (three-module model).
      trial: {width: 16, heads: 2, feed_forward: 16}
    hub-image:
      target: mrg.plugins.encoders.hub:HubImageEncoder
      summary: A vision model from the Hugging Face hub or a folder, with its own preprocessing.
      trial: {name: facebook/dinov2-small}
    timm:
      target: mrg.plugins.encoders.timm:TimmEncoder
      summary: A timm model, with its own preprocessing. It needs the extra `timm`.
      trial: {name: resnet18.a1_in1k}
    open-clip:
      target: mrg.plugins.encoders.open_clip:OpenClipEncoder
      summary: The image tower of an open_clip model, such as BiomedCLIP. It needs the extra `open-clip`.
      trial: {name: microsoft/BiomedCLIP-PubMedBERT_256-vit_base_patch16_224}
    torchxrayvision:
      target: mrg.plugins.encoders.xrv:XrvEncoder
      summary: A one-channel DenseNet or ResNet with torchxrayvision's chest X-ray weights, from a file.
      trial: {weights: none}
    hub-text:
      target: mrg.plugins.encoders.hub:HubTextEncoder
      summary: A text model of the BERT family, from the hub or a folder.
      trial: {name: distilbert/distilbert-base-uncased}
  fusion:
    project:
      target: mrg.plugins.fusions.project:Project
      summary: One linear projection, shared by the memories that it reads.
      trial: {width: 16}
    blocks:
      target: mrg.plugins.fusions.blocks:Blocks
      summary: A ResNet's last blocks, to train over the cached output of the earlier ones.
      trial: {weights: none, first: 2, last: 2, reads: [maps]}
    pool:
      target: mrg.plugins.fusions.pool:Pool
      summary: The mean or maximum over views, patches, priors or tokens.
    delta:
      target: mrg.plugins.fusions.delta:Delta
      summary: The difference from each prior image, and the gated prior reports (DeltaNet).
      trial: {width: 16}
    disease:
      target: mrg.plugins.fusions.disease:Disease
      summary: A classifier of topics, and the enriched disease embedding (three-module model).
      trial: {width: 16}
    classifier:
      target: mrg.plugins.fusions.classifier:Classifier
      summary: A linear classifier of topics over an image's regions, for training on labels alone.
    boxes:
      target: mrg.plugins.fusions.boxes:Boxes
      summary: A box for each finding, learnt from the studies that have boxes.
      trial: {width: 8}
    volume:
      target: mrg.plugins.fusions.volume:Volume
      summary: A volume encoder for CT and MR, which joins any 2D encoder's slices by their positions and finds topics.
    plan:
      target: mrg.plugins.fusions.plan:Plan
      summary: The findings that a draft is to state, decided from a classifier's probabilities.
      trial: {width: 16}
  decoder:
    lstm:
      target: mrg.plugins.decoders.lstm:LstmDecoder
      summary: An LSTM whose state attends to each memory separately (DeltaNet).
      trial: {width: 16, heads: 2}
    transformer:
      target: mrg.plugins.decoders.transformer:TransformerDecoder
      summary: A masked transformer that reads memories as a prefix or by cross-attention (three-module model).
      trial: {width: 16, layers: 2, heads: 2, feed_forward: 16}
    hub-lm:
      target: mrg.plugins.decoders.hub:HubLanguageModel
      summary: A causal language model from the hub or a folder; frozen, with LoRA or fully trained.
      trial: {name: distilbert/distilgpt2, reads: [images, prior.report, pooled]}
    hub-vlm:
      target: mrg.plugins.decoders.vlm:HubVisionLanguageModel
      summary: A vision-language model from the hub or a folder, with a prompt; zero-shot, with LoRA or fully trained.
      trial: {name: HuggingFaceTB/SmolVLM-256M-Instruct}
    served:
      target: mrg.plugins.served.decoder:ServedDecoder
      summary: A model on an OpenAI-compatible server that you name. It needs the extra `served`.
      trial: {model: HuggingFaceTB/SmolVLM-256M-Instruct}
    constant:
      target: mrg.plugins.decoders.baselines:Constant
      summary: One training report for every study (a baseline).
    copy:
      target: mrg.plugins.decoders.baselines:Copy
      summary: The first prior's report, word for word (a baseline).
  interpreter:
    transformer:
      target: mrg.plugins.interpreters.transformer:TransformerInterpreter
      summary: Reads a report, and classifies what it says of each topic (three-module model).
      trial: {width: 16, heads: 2, feed_forward: 16}
  retriever:
    similar:
      target: mrg.plugins.retrievers.priors:Similar
      summary: Other patients' training studies, by the cosine similarity of their images.
    history:
      target: mrg.plugins.retrievers.priors:History
      summary: The patient's own latest studies.
    history-similar:
      target: mrg.plugins.retrievers.priors:HistoryThenSimilar
      summary: The patient's own latest studies, filled up with similar cases.
    ridge:
      target: mrg.plugins.retrievers.ridge:Ridge
      summary: The same priors, and votes for the search from a regression of reports on images.
    probe:
      target: mrg.plugins.retrievers.ridge:Probe
      summary: The training report that such a regression expects to fit best.
  reranker:
    mbr:
      target: mrg.plugins.rerankers.mbr:MinimumBayesRisk
      summary: Minimum Bayes risk against the samples and the similar cases, and each draft's confidence.
      trial: {consensus: {bleu-4: 1}, overlap: 1, findings: 1}
  guard:
    copies:
      target: mrg.plugins.guards.copies:CopyGuard
      summary: Blanks what is particular to one training patient, in English and Chinese.
    statements:
      target: mrg.plugins.guards.statements:Statements
      summary: Warns of comparisons without a prior, and of views that were not read, in English and Chinese.
  metric:
    bleu:
      target: mrg.plugins.metrics.coco:Bleu
      summary: Corpus BLEU-1 to BLEU-4, as pycocoevalcap computes them.
    rouge-l:
      target: mrg.plugins.metrics.coco:RougeL
      summary: ROUGE-L, from pycocoevalcap.
    cider:
      target: mrg.plugins.metrics.coco:Cider
      summary: CIDEr, from pycocoevalcap.
    meteor:
      target: mrg.plugins.metrics.meteor:Meteor
      summary: METEOR 1.5 for English, from pycocoevalcap. It needs Java.
    sacrebleu:
      target: mrg.plugins.metrics.sacre:SacreBleu
      summary: Corpus BLEU on the raw text, from sacrebleu.
    chrf:
      target: mrg.plugins.metrics.sacre:Chrf
      summary: The F-score of character n-grams, from sacrebleu.
    bertscore:
      target: mrg.plugins.metrics.bertscore:BertScore
      summary: BERTScore, with a model from the hub or a folder.
      trial: {model: distilbert/distilbert-base-uncased}
    clinical:
      target: mrg.plugins.metrics.clinical:Clinical
      summary: Accuracy, precision, recall, F1 and AUC of the findings that any labeler reads.
    errors:
      target: mrg.plugins.metrics.errors:Errors
      summary: Findings missed, invented, or with the wrong side, size or change, and their F1. It is always scored.
    radgraph:
      target: mrg.plugins.metrics.radeval.metrics:RadGraph
      summary: RadGraph F1 with RadGraph-XL, from RadEval in an environment of its own.
    radcliq:
      target: mrg.plugins.metrics.radeval.metrics:RadCliQ
      summary: RadCliQ-v1 and its four parts, from RadEval in an environment of its own.
    green:
      target: mrg.plugins.metrics.radeval.metrics:Green
      summary: GREEN, a language model's count of errors, from RadEval in an environment of its own.
    ratescore:
      target: mrg.plugins.metrics.radeval.metrics:RaTEScore
      summary: RaTEScore, the similarity of medical entities, from RadEval in an environment of its own.
    chexbert-similarity:
      target: mrg.plugins.metrics.radeval.metrics:ChexbertSimilarity
      summary: The cosine of CheXbert's embeddings, from RadEval in an environment of its own.
    judge:
      target: mrg.plugins.served.judge:Judge
      summary: Clinical errors by kind, as a served model counts them. It needs the extra `served`.
      trial: {model: HuggingFaceTB/SmolVLM-256M-Instruct}
    diversity:
      target: mrg.plugins.metrics.diversity:Diversity
      summary: The share of distinct reports, and the share copied from training.
  protocol:
    default:
      target: mrg.plugins.protocols.default:Default
      summary: Lower case, spaces for punctuation, and Chinese by character.
    r2gen:
      target: mrg.plugins.protocols.r2gen:R2GenProtocol
      summary: R2Gen's cleaning and vocabulary, as in most published Open-I scores.
    as-is:
      target: mrg.plugins.protocols.as_is:AsIs
      summary: Only white space is evened out.
    jieba:
      target: mrg.plugins.protocols.jieba_words:JiebaWords
      summary: Chinese words as jieba cuts them, with punctuation. It needs the extra 'jieba'.
    li2024:
      target: mrg.plugins.protocols.jieba_words:Li2024
      summary: jieba's words with the dictionary of Li et al., as in their ultrasound scores. It needs the extra 'jieba'.
  extractor:
    lexicon:
      target: mrg.plugins.extractors.lexicon:LexiconExtractor
      summary: Findings with their sides, places, sizes and changes, from English and Chinese reports, by lists of terms.
    served:
      target: mrg.plugins.served.extractor:ServedExtractor
      summary: Findings as a served model reads them, under a JSON schema. It needs the extra `served`.
      trial: {model: HuggingFaceTB/SmolVLM-256M-Instruct}
  labeler:
    chexpert:
      target: mrg.plugins.labelers.chexpert:ChexpertLabeler
      summary: The 14 CheXpert labels, from the findings that the extractor lexicon reads. Not Stanford's labeler.
    findings:
      target: mrg.core.findings.topics:FindingTopics
      summary: An extractor's commonest findings, alone and with a side or another detail.
    phrases:
      target: mrg.plugins.labelers.phrases:PhraseLabeler
      summary: Topics mined from the training reports, for any body part or language.
    terms:
      target: mrg.plugins.labelers.terms:TermLabeler
      summary: Your own topics, each a short list of terms.
      trial: {topics: {nodule: [nodul], heart: [[heart], [enlarged]]}}
    columns:
      target: mrg.plugins.labelers.columns:ColumnLabeler
      summary: The data's own labels.
    chexbert:
      target: mrg.plugins.labelers.chexbert:ChexbertLabeler
      summary: The 14 CheXpert findings, from a CheXbert checkpoint in a file or on the hub.
    interpreter:
      target: mrg.plugins.labelers.interpreter:InterpreterLabeler
      summary: The topics of a finished run, as its trained interpreter reads them.
  deidentifier:
    rules:
      target: mrg.plugins.deidentifiers.rules:Rules
      summary: Names, dates, ages, numbers, places and signatures, by titles, labels, cues and the patient's record.
    hub-ner:
      target: mrg.plugins.deidentifiers.ner:HubNer
      summary: People's names, by a named-entity model from the Hugging Face hub.
  splitter:
    headings:
      target: mrg.plugins.splitters.headings:HeadingSplitter
      summary: A whole report's sections, by known headings in twelve languages. Text in doubt stays in the report.
  dataset:
    open-i:
      target: mrg.plugins.datasets.open_i:OpenI
      summary: Open-I as the National Library of Medicine distributes it, packed or unpacked.
    open-i-kaggle:
      target: mrg.plugins.datasets.open_i_kaggle:OpenIKaggle
      summary: The Kaggle copy of Open-I.
    r2gen:
      target: mrg.plugins.datasets.r2gen:R2Gen
      summary: Any data set in R2Gen's form, annotation.json beside images/.
    mimic-cxr:
      target: mrg.plugins.datasets.mimic_cxr:MimicCxr
      summary: MIMIC-CXR-JPG with its reports, official split, labels, and R2Gen's and DeltaNet's cohorts.
    cov-ctr:
      target: mrg.plugins.datasets.cov_ctr:CovCtr
      summary: COV-CTR's chest CT slices, with English or Chinese reports.
    ct-rate:
      target: mrg.plugins.datasets.ct_rate:CtRate
      summary: CT-RATE's chest CT volumes, with their reports and predicted labels.
    covid-cxr:
      target: mrg.plugins.datasets.covid_cxr:CovidCxr
      summary: The COVID-19 image data collection, with its follow-up series.
    rexrank:
      target: mrg.plugins.datasets.rexrank:Rexrank
      summary: The input file of the ReXrank leaderboard.
    dicom:
      target: mrg.plugins.datasets.dicom_folder:DicomFolder
      summary: A folder of DICOM files, made into studies by their own tags.
