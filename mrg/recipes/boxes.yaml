# A classifier of the data's own labels that also points at them. It learns from boxes, and needs no reports.
#
#   mrg build --recipe boxes.yaml --data D
#
# docs/boxes.md says how to give the boxes. grounded.yaml does the same for the findings of a report.
extends: classifier.yaml
encoders:
  image: {size: 336, grid: null}
fusions:
  classifier: {grid: 4}
  boxes: {use: boxes}
stages:
  locate:
    losses: {boxes.boxes: 1}
    optimizer: adamw
    weight_decay: 0.05
    lr: 4e-3
    schedule: cosine
    batch_size: 16
    epochs: 14
    min_epochs: 11
    average: true
