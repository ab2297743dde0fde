# recommended.yaml, with a box on the findings of its drafts. It learns them from the studies that have boxes.
#
#   mrg build --recipe grounded.yaml --data D
#
# The boxes have an encoder of their own, with fine patches. It reads only the studies that have or need a box.
extends: recommended.yaml
encoders:
  detail: {use: hub-image, name: facebook/dinov2-small, size: 336, drop_blocks: 6, frozen: true, reads: [images]}
fusions:
  delta: {reads: {current: image.images}}
  classifier: {reads: {image: image.images}}
  disease: {reads: {image: image.images}}
  boxes: {use: boxes, reads: {image: detail.images}}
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
