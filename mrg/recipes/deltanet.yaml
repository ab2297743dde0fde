# DeltaNet with three priors, sized to train in minutes on a CPU.
#
#   mrg build --recipe deltanet.yaml --data D
#
# It differs from the paper (paper/deltanet-3c.yaml) in:
# - a ResNet-50 without its last block, averaged to 16 patches, for ResNet-152's 49. It also finds the similar cases;
# - image features that are standardised, with dropout and learned positions;
# - priors from the patient's history, filled up with similar cases, and marked so that they can be told apart;
# - width 128, 4 heads and a one-layer BiLSTM, for 512, 8 and two layers;
# - short training on a cosine schedule, and a length limit that follows from the training reports.
data: {views: [frontal]}
retriever: {use: history-similar, k: 3}
encoders:
  image:
    use: torchvision
    name: resnet50
    weights: timm/resnet50.a1_in1k
    drop_blocks: 1
    grid: 4
    colour: true
    frozen: true
    reads: [images, prior.images]
  report: {use: bilstm, width: 128, layers: 1, dropout: 0.5, reads: [prior.report]}
fusions:
  delta: {use: delta, width: 128, gate: true, marks: true, norm: true, positions: true, dropout: 0.3}
decoder: {use: lstm, width: 128, heads: 4, dropout: 0.3, reads: [delta.current, delta.change, delta.text]}
stages:
  write:
    losses: {decoder.words: 1}
    lr: 3e-3
    schedule: cosine
    batch_size: 16
    epochs: 18
    min_epochs: 14
    clip: 5
    label_smoothing: 0.1
search: {beams: 3}
metrics: [bleu, rouge-l, cider]
