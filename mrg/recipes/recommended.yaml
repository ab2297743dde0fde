# Both papers' fusions, with consensus decoding: the recipe to run first.
#
#   mrg build --recipe recommended.yaml --data D
#
# It reads two views, the indication and the patient's history, and does without any that the data lacks.
# Whether similar cases vote and lend their wording is settled on the data's own validation split. They lend only
# clauses that three or more training patients share: see docs/privacy.md.
# The interpreter only checks each draft against the checklist. Training through it measured no better.
extends: deltanet.yaml
data: {views: [frontal, lateral]}
labelers: [columns, {use: phrases, count: 24}]
retriever: {standardise: true}
encoders:
  history: {use: transformer, width: 32, heads: 4, feed_forward: 64, reads: [indication]}
fusions:
  disease: {use: disease, width: 32, grid: 2, norm: true, dropout: 0.5}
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
  consensus: {bleu-4: 1, cider: 0.05}
  neighbours: 400
  tune: {neighbour_share: [0, 1], borrow: [0, 0.5]}
