# The decoder 'pinned-decoder', on the patches of a small CNN.
#
#   mrg build --recipe pinned-decoder.yaml
data: {views: [frontal]}
encoders:
  # Small and untrained, so that nothing is downloaded. `mrg plugins show torchvision` tells how to get pretrained weights.
  image: {use: torchvision, name: resnet18, weights: none, size: 64, drop_blocks: 3, grid: 4, reads: [images]}
fusions:
  patches: {use: project, width: 64, norm: true, positions: true, reads: [images]}
decoder: {use: "pinned-decoder", width: 64, reads: [patches]}
stages:
  write: {losses: {decoder.words: 1}, lr: 5e-3, schedule: cosine, batch_size: 16, epochs: 8, min_epochs: 7, clip: 1}
