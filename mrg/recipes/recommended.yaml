# Both papers' fusions, and a regression from image to report that chooses each draft: the recipe to run first.
#
#   mrg build --recipe recommended.yaml --data D
#
# It reads two views, the indication and the patient's history, and does without any that the data lacks.
# The candidates are the decoder's samples, and training reports' sentences whose every clause three or more patients
# share (docs/privacy.md). The draft is the one with the best expected wording and findings. Whether the regression or
# the decoder's own samples set that expectation is settled on the data's validation split.
# The interpreter only checks each draft against the checklist. Training through it measured no better.
extends: deltanet.yaml
data: {views: [frontal, lateral]}
labelers: [columns, {use: findings, count: 24}]
retriever: {use: ridge, k: 3, standardise: true}
encoders:
  image: {size: 256, blocks: 2}
  history: {use: transformer, width: 32, heads: 4, feed_forward: 64, reads: [indication]}
fusions:
  # Features this wide let the networks learn the training images by heart, and overlook the indication. So both drop
  # half of them, and the classifier averages each view whole.
  delta: {dropout: 0.5}
  disease: {use: disease, width: 32, norm: true, dropout: 0.5}
decoder: {reads: [delta.current, delta.change, delta.text, disease]}
interpreter: {use: transformer, width: 64, heads: 4, feed_forward: 128}
stages:
  write: {losses: {disease.states: 1}, min_epochs: 12, average: true}
  interpret:
    losses: {interpreter.reports: 1}
    optimizer: adamw
    weight_decay: 0.01
    batch_size: 16
    clip: 1
    lr: 5e-3
    schedule: cosine
    epochs: 15
search:
  samples: 32
  temperature: 0.5
  # These are options of mbr, below.
  tune: {neighbour_share: [0, 1], borrow: [0, 0.5], word_cost: [0.1, 0.15, 0.2, 0.3]}
rerankers:
  mbr: {consensus: {cider: 0.04}, overlap: 1, findings: 1, neighbours: 24, reuse: 16}
