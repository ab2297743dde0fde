# The interpreter alone, as a learned labeler of the 14 CheXpert findings. It needs no images.
#
#   mrg build --recipe interpreter.yaml --data D
#
# Its drafts are the constant report.
labelers: [chexpert]
decoder: {use: constant}
interpreter: {use: transformer, width: 64, heads: 4, feed_forward: 128}
stages:
  interpret:
    losses: {interpreter.reports: 1}
    optimizer: adamw
    weight_decay: 0.01
    batch_size: 16
    clip: 1
    lr: 5e-3
    schedule: cosine
    epochs: 15
