# A classifier of the data's own labels. It needs no reports, and drafts none: `mrg generate` gives its checklist.
#
#   mrg build --recipe classifier.yaml --data D
#
# It reads the whole image through the first half of a frozen DINOv2-small. docs/models.md says how to
# train the encoder and reuse it.
labelers: [columns]
encoders:
  image: {use: hub-image, name: facebook/dinov2-small, size: 280, drop_blocks: 6, grid: 10, frozen: true, reads: [images]}
fusions:
  classifier: {use: classifier, grid: 5}
stages:
  classify:
    losses: {classifier.states: 1, classifier.penalty: 1e-4}
    monitor: auc
    lr: 0.05
    schedule: cosine
    batch_size: 64
    epochs: 20
    min_epochs: 10
    average: true
