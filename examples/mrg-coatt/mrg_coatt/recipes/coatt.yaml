# The co-attention model of Jing, Xie and Xing, sized to train in minutes on a CPU.
#
#   mrg build --recipe coatt.yaml --data D
#
# It differs from the paper in:
# - a frozen ResNet-18 at 128 pixels, averaged to 16 patches, for the 196 of a VGG-19 that trains;
# - image features that are standardised and projected, with dropout and learned positions;
# - the data's own labels and 24 mined phrases as tags, of which 6 are kept for 10;
# - width 128 for 512, and short training on a cosine schedule, with label smoothing, clipping and beam search.
data: {views: [frontal]}
labelers: [columns, {use: phrases, count: 24}]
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
fusions:
  visual: {use: project, width: 128, norm: true, positions: true, dropout: 0.3, reads: [images]}
  tags: {use: coatt-tags, width: 128, m: 6, reads: {image: visual}}
decoder: {use: coatt, width: 128, dropout: 0.3, reads: [visual, tags]}
stages:
  write:
    # The words' loss is a mean over tokens, where the others are sums over a report.
    losses: {decoder.words: 1, decoder.stop: 0.1, tags.tag: 0.5, decoder.attention: 0.002}
    lr: 3e-3
    schedule: cosine
    batch_size: 16
    epochs: 18
    min_epochs: 14
    clip: 5
    label_smoothing: 0.1
search: {beams: 3}
metrics: [bleu, rouge-l, cider]
