# DeltaNet with three priors, sized for a CPU.
data: {views: [frontal]}
retriever: {use: history-similar, k: 3}
encoders:
  image: {use: torchvision, name: resnet18, weights: timm/resnet18.a1_in1k, frozen: true, reads: [images, prior.images]}
  report: {use: bilstm, width: 128, layers: 1, reads: [prior.report]}
fusions:
  delta: {use: delta, width: 128, norm: true, positions: true}
decoder: {use: lstm, width: 128, heads: 4, dropout: 0.2, reads: [delta.current, delta.change, delta.text]}
stages:
  write: {losses: {decoder.words: 1}, lr: 3e-3, schedule: cosine, batch_size: 16, epochs: 20, clip: 5}
