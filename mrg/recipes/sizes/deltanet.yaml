# The backbone, sizes and training of deltanet.yaml, for the paper's recipes: --set sizes=deltanet
encoders:
  image: {name: resnet50, weights: timm/resnet50.a1_in1k, drop_blocks: 1, grid: 4, colour: true}
  report: {width: 128, layers: 1, dropout: 0.5}
fusions:
  delta: &projection {width: 128, norm: true, positions: true, dropout: 0.3}
  visual: *projection
decoder: {width: 128, heads: 4, dropout: 0.3}
stages:
  write: {lr: 3e-3, schedule: cosine, betas: null, batch_size: 16, epochs: 18, min_epochs: 14, patience: null}
search: {max_tokens: auto}
