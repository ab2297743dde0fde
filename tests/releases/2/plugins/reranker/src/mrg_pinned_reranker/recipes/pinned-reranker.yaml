# A small model that draws eight reports, among which 'pinned-reranker' chooses.
#
#   mrg build --recipe pinned-reranker.yaml
data: {views: [frontal]}
encoders:
  # Small and untrained, so that nothing is downloaded. `mrg plugins show torchvision` tells how to get pretrained weights.
  image: {use: torchvision, name: resnet18, weights: none, size: 64, drop_blocks: 3, grid: 4, reads: [images]}
decoder: {use: lstm, width: 64, reads: [images]}
search: {samples: 8}
reranker: {use: "pinned-reranker"}
stages:
  write: {losses: {decoder.words: 1}, lr: 5e-3, schedule: cosine, batch_size: 16, epochs: 8, min_epochs: 7, clip: 1}
