# The backbone, sizes and training of three-module.yaml, for the paper's recipes: --set sizes=three-module
vocabulary: {kind: phrases, size: null}
labelers: [{use: findings, changes: false}, columns]
encoders:
  image:
    name: resnet18
    weights: timm/resnet18.a1_in1k
    size: 208
    drop_blocks: 1
    blocks: 2
    grid: 4
    colour: true
    finetune: true
    frozen: true
  history: {width: 96, heads: 4, feed_forward: 192}
fusions:
  disease: {width: 96, grid: 2, norm: true, dropout: 0.5}
decoder: {width: 96, layers: 2, heads: 4, feed_forward: 192}
interpreter: {width: 64, heads: 4, feed_forward: 128}
stages:
  interpret: {<<: &all {batch_size: 16, clip: 1, patience: 10}, lr: 5e-3, schedule: cosine, epochs: 8}
  write: {<<: *all, lr: 2e-3, schedule: cosine, epochs: 12, min_epochs: 10, average: true, label_smoothing: 0.1}
  refine: {<<: *all, lr: 1e-4, epochs: 2, min_epochs: 2, label_smoothing: 0.1}
