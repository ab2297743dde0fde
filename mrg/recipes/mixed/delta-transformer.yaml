# DeltaNet's fusion, with the three-module model's transformer and interpreter.
#
#   mrg build --recipe mixed/delta-transformer.yaml --data D
extends: ../deltanet.yaml
decoder: {use: transformer, width: 128, layers: 2, heads: 4, feed_forward: 256, memory: cross}
interpreter: {use: transformer, width: 64, heads: 4, feed_forward: 128}
stages:
  write: {lr: 1.5e-3, clip: 1}
  interpret: {losses: {interpreter.reports: 1}, lr: 5e-3, schedule: cosine, batch_size: 16, epochs: 10}
  refine:
    {losses: {decoder.words: 1, interpreter.drafts: 1}, frozen: [interpreter], lr: 1e-4, batch_size: 16, epochs: 3, clip: 1}
