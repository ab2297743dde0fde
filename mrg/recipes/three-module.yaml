# The three-module model (classifier, generator, interpreter), sized to train on a CPU.
#
#   mrg build --recipe three-module.yaml --data D
#
# It also runs on data with one view, no indication or no labels. It departs from the paper
# (paper/three-module-mv-t-i.yaml) in:
# - reading all of a study's images, for two views. In training, some studies lose images;
# - a ResNet-18 without its last block, fine-tuned on findings and then frozen, for a DenseNet-121 that trains with
#   the rest;
# - the means and maxima of two blocks, averaged in four quarters rather than whole, standardised, with strong dropout;
# - the training reports' findings and the data's own labels as topics, for 14 findings and 100 phrases;
# - a plan, decided from the classifier's probabilities, in place of D_states;
# - taking the likeliest of 8 beams among those that best agree with the plan, for greedy decoding, with a length
#   penalty that is chosen on validation;
# - width 96 and 2 layers, for 256 and 12; tokens that are words and common phrases;
# - short stages, with cosine schedules and label smoothing.
vocabulary: {kind: phrases}
labelers: [{use: findings, changes: false}, columns]
encoders:
  image:
    use: torchvision
    name: resnet18
    weights: timm/resnet18.a1_in1k
    size: 208
    drop_blocks: 1
    blocks: 2
    grid: 4
    colour: true
    finetune: true
    frozen: true
    reads: [images]
  history: {use: transformer, width: 96, heads: 4, feed_forward: 192, reads: [indication]}
fusions:
  disease: {use: disease, width: 96, grid: 2, norm: true, dropout: 0.5, terms: [topics, fused]}
  plan: {use: plan, width: 96}
decoder: {use: transformer, width: 96, layers: 2, heads: 4, feed_forward: 192, reads: [disease, plan.summary]}
interpreter: {use: transformer, width: 64, heads: 4, feed_forward: 128}
stages:
  interpret:
    losses: {interpreter.reports: 1}
    <<: &optimizer {optimizer: adamw, weight_decay: 0.01, batch_size: 16, clip: 1}
    lr: 5e-3
    schedule: cosine
    epochs: 8
  write:
    losses: {disease.states: 1, decoder.words: 1}
    <<: *optimizer
    lr: 2e-3
    schedule: cosine
    epochs: 12
    min_epochs: 10
    average: true
    label_smoothing: 0.1
    drop_views: 0.1
  refine:
    losses: {disease.states: 1, decoder.words: 1, interpreter.drafts: 1}
    frozen: [interpreter]
    <<: *optimizer
    lr: 1e-4
    epochs: 2
    min_epochs: 2
    label_smoothing: 0.1
    drop_views: 0.1
search: {beams: 8, length_penalty: auto}
rerankers:
  mbr: {plan: 1}
metrics: [bleu, rouge-l, cider]
