# The backbone, sizes and training of deltanet.yaml, for the paper's recipes: --set sizes=deltanet
vocabulary: {kind: phrases}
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
  report: {width: 128, layers: 1, dropout: 0.5}
fusions:
  delta: &projection {width: 128, norm: true, positions: true, dropout: 0.3}
  visual: *projection
decoder: {width: 128, heads: 4, dropout: 0.3}
stages:
  write:
    {lr: 3e-3, schedule: cosine, betas: null, batch_size: 16, epochs: 14, min_epochs: 11, average: true, patience: null}
search: {max_tokens: auto}
