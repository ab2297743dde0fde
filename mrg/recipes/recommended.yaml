# DeltaNet's plan and decoder, and a regression from image to report that chooses each draft: the recipe to run first.
#
#   mrg build --recipe recommended.yaml --data D
#
# It reads all of a study's images, the indication and the patient's history, and does without any that the data lacks.
# The candidates are the decoder's samples, and training reports' sentences whose every clause three or more patients
# share (docs/privacy.md). The draft is the one with the best expected wording, less a cost for each departure from the
# plan. Whether the regression or the decoder's own samples set that expectation is settled on the validation split.
# The three-module model's classifier gives the decoder its topics, and its interpreter only checks each draft.
extends: deltanet.yaml
retriever: {use: ridge, k: 3}
fusions:
  disease: {use: disease, width: 32, norm: true, dropout: 0.5}
decoder: {reads: [delta.current, delta.change, delta.text, indication, plan.findings, plan.summary, disease]}
interpreter: {use: transformer, width: 64, heads: 4, feed_forward: 128}
stages:
  write: {losses: {disease.states: 1}}
  interpret:
    losses: {interpreter.reports: 1}
    optimizer: adamw
    weight_decay: 0.01
    batch_size: 16
    clip: 1
    lr: 5e-3
    schedule: cosine
    epochs: 8
search:
  samples: 32
  temperature: 0.8
  # The last two are options of mbr, below.
  tune: {temperature: [0.5, 0.8], neighbour_share: [0, 1], word_cost: [0, 0.05, 0.1, 0.15, 0.2, 0.3]}
rerankers:
  mbr: {overlap: 1, plan: 0.025, neighbours: 24, reuse: 16}
