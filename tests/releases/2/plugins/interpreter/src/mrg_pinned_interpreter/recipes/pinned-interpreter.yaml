# The interpreter 'pinned-interpreter', trained to read the CheXpert findings. The drafts are the constant report.
#
#   mrg build --recipe pinned-interpreter.yaml
labelers: [chexpert]
decoder: {use: constant}
interpreter: {use: "pinned-interpreter", width: 64}
stages:
  interpret: {losses: {interpreter.reports: 1}, lr: 5e-3, schedule: cosine, batch_size: 16, epochs: 8}
