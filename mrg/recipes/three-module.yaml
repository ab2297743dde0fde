# The three-module model (classifier, generator, interpreter), sized to train in minutes on a CPU.
#
#   mrg build --recipe three-module.yaml --data D
#
# It also runs on data with one view, no indication or no labels. It differs from the paper
# (paper/three-module-mv-t-i.yaml) in:
# - a frozen ResNet-18 without its last block at 224 pixels, for a trained DenseNet-121 at 256;
# - image features averaged in four quarters rather than whole, then standardised, with strong dropout;
# - the data's own labels and 24 findings of the training reports as topics, for 14 findings and 100 phrases;
# - width 96 and 2 layers, for 256 and 12; a vocabulary of words; beam search;
# - short stages, with cosine schedules and label smoothing.
data: {views: [frontal, lateral]}
labelers: [columns, {use: findings, count: 24}]
encoders:
  image:
    use: torchvision
    name: resnet18
    weights: timm/resnet18.a1_in1k
    drop_blocks: 1
    colour: true
    frozen: true
    reads: [images]
  history: {use: transformer, width: 96, heads: 4, feed_forward: 192, reads: [indication]}
fusions:
  disease: {use: disease, width: 96, grid: 2, norm: true, dropout: 0.5}
decoder: {use: transformer, width: 96, layers: 2, heads: 4, feed_forward: 192, reads: [disease]}
interpreter: {use: transformer, width: 64, heads: 4, feed_forward: 128}
stages:
  interpret:
    losses: {interpreter.reports: 1}
    <<: &optimizer {optimizer: adamw, weight_decay: 0.01, batch_size: 16, clip: 1}
    lr: 5e-3
    schedule: cosine
    epochs: 15
  write:
    losses: {disease.states: 1, decoder.words: 1}
    <<: *optimizer
    lr: 2e-3
    schedule: cosine
    epochs: 15
    min_epochs: 11
    label_smoothing: 0.1
  refine:
    losses: {disease.states: 1, decoder.words: 1, interpreter.drafts: 1}
    frozen: [interpreter]
    <<: *optimizer
    lr: 1e-4
    epochs: 3
    label_smoothing: 0.1
search: {beams: 3}
metrics: [bleu, rouge-l, cider]
