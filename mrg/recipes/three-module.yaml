# The three-module model, sized for a CPU.
data: {views: [frontal, lateral]}
labelers: [columns, {use: phrases, count: 24}]
encoders:
  image: {use: torchvision, name: resnet18, weights: timm/resnet18.a1_in1k, frozen: true, reads: [images]}
  history: {use: transformer, width: 96, heads: 4, feed_forward: 192, reads: [indication]}
fusions:
  disease: {use: disease, width: 96}
decoder: {use: transformer, width: 96, layers: 2, heads: 4, feed_forward: 192, reads: [disease.enriched]}
interpreter: {use: transformer, width: 64, heads: 4, feed_forward: 128}
stages:
  interpret: {losses: {interpreter.reports: 1}, optimizer: adamw, weight_decay: 0.01, lr: 5e-3, schedule: cosine, batch_size: 16, epochs: 10}
  write: {losses: {disease.states: 1, decoder.words: 1}, optimizer: adamw, weight_decay: 0.01, lr: 2e-3, schedule: cosine, batch_size: 16, epochs: 20, clip: 1, min_epochs: 8}
  refine: {losses: {disease.states: 1, decoder.words: 1, interpreter.drafts: 1}, frozen: [interpreter], optimizer: adamw, weight_decay: 0.01, lr: 1e-4, batch_size: 16, epochs: 3, clip: 1}
