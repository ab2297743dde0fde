# An attention LSTM whose image features also learn to match the report, sized to train in minutes on a CPU.
#
#   mrg build --recipe contrastive.yaml --data D
#
# The backbone is frozen, so the loss reaches drafts through `patches`, which the decoder reads too.
data: {views: [frontal]}
encoders:
  image:
    use: torchvision
    name: resnet18
    weights: timm/resnet18.a1_in1k
    size: 128
    drop_blocks: 1
    grid: 4
    frozen: true
    reads: [images]
  report: {use: bilstm, width: 64, layers: 1, reads: [target.report]}
fusions:
  patches: {use: project, width: 128, norm: true, positions: true, dropout: 0.3, reads: [images]}
  match: {use: contrastive, width: 64, reads: {image: patches}}
decoder: {use: lstm, width: 128, heads: 4, dropout: 0.3, reads: [patches]}
stages:
  write:
    losses: {decoder.words: 1, match.infonce: 0.2}
    lr: 3e-3
    schedule: cosine
    batch_size: 16
    epochs: 12
    min_epochs: 10
    clip: 5
    label_smoothing: 0.1
search: {beams: 3}
metrics: [bleu, rouge-l, cider]
