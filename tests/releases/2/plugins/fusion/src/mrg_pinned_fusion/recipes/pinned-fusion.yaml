# The fusion 'pinned-fusion', between small encoders and a small LSTM.
#
#   mrg build --recipe pinned-fusion.yaml
data: {views: [frontal]}
encoders:
  # Small and untrained, so that nothing is downloaded. `mrg plugins show torchvision` tells how to get pretrained weights.
  image: {use: torchvision, name: resnet18, weights: none, size: 64, drop_blocks: 3, grid: 4, reads: [images]}
  history: {use: bilstm, width: 32, layers: 1, dropout: 0.1, reads: [indication]}
fusions:
  fused: {use: "pinned-fusion", width: 64}
decoder: {use: lstm, width: 64, heads: 4, dropout: 0.1, reads: [fused.patches]}
stages:
  write: {losses: {decoder.words: 1}, lr: 5e-3, schedule: cosine, batch_size: 16, epochs: 8, min_epochs: 7, clip: 1}
