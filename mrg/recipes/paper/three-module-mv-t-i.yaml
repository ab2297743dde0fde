# The three-module model at the paper's settings: MV+T+I (Nguyen et al., EMNLP 2021, Table 1; Table 4, C + Interpreter).
#
#   mrg build --recipe paper/three-module-mv-t-i.yaml --data D
#
# Add `--set sizes=three-module` to run this or any other paper/three-module-* recipe at the sizes of
# three-module.yaml. On Open-I the paper writes both sections: add `--target both`.
data: {views: [frontal, lateral]}
vocabulary: {kind: unigram, size: 1000}
labelers: [chexpert, {use: phrases, count: 100, negation: false}]
encoders:
  image: {use: torchvision, name: densenet121, weights: torchvision, size: 256, reads: [images]}
  history: {use: transformer, width: 256, layers: 1, heads: 8, feed_forward: 256, dropout: 0.1, reads: [indication]}
fusions:
  disease: {use: disease, width: 256, states: 2, dropout: 0.1}
decoder:
  {use: transformer, width: 256, layers: 12, heads: 1, feed_forward: 256, dropout: 0.1, memory: prefix, reads: [disease]}
interpreter: {use: transformer, width: 256, layers: 1, heads: 8, feed_forward: 256, dropout: 0.1, states: 2}
stages:
  interpret:
    losses: {interpreter.reports: 1}
    <<: &optimizer {optimizer: adamw, weight_decay: 0.01, batch_size: 8, patience: 50}
    lr: 5e-4
    epochs: 20
  write:
    losses: {disease.states: 1, decoder.words: 1}
    <<: *optimizer
    lr: 3e-4
    epochs: 50
  refine:
    losses: {disease.states: 1, decoder.words: 1, interpreter.drafts: 1}  # Eq. 16
    frozen: [interpreter]
    <<: *optimizer
    lr: 3e-5
    epochs: 20  # The paper does not say.
search: {beams: 1}
metrics: [bleu, rouge-l, cider]
