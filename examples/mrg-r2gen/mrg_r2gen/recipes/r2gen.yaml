# R2Gen's memory-driven transformer, sized to train in minutes on a CPU.
#
#   mrg build --recipe r2gen.yaml --data D
#
# It differs from the paper in:
# - a frozen ResNet-50 without its last block, for a ResNet-101 that trains;
# - image features that are standardised, with dropout and learned positions;
# - width 128, 4 heads and two layers, for 512, 8 and three;
# - the frontal view alone, and short training on a cosine schedule, with label smoothing and clipping.
data: {views: [frontal]}
encoders:
  image:
    use: torchvision
    name: resnet50
    weights: timm/resnet50.a1_in1k
    drop_blocks: 1
    grid: 4
    frozen: true
    reads: [images]
fusions:
  patches: {use: project, width: 128, norm: true, positions: true, dropout: 0.3, reads: [images]}
decoder: {use: r2gen, width: 128, layers: 2, heads: 4, slots: 3, feed_forward: 128, dropout: 0.1, reads: [patches]}
stages:
  write:
    losses: {decoder.words: 1}
    lr: 2e-3
    schedule: cosine
    batch_size: 16
    epochs: 12
    min_epochs: 10
    clip: 5
    label_smoothing: 0.1
search: {beams: 3}
metrics: [bleu, rouge-l, cider]
