data:
  layout: null
  options: {}
  columns: {}
  target: auto
  views: [frontal]
  split_seed: 0
  skip_bad: false
vocabulary: {kind: words, size: 8000, min_count: 2}
labelers:
- {use: columns, names: null}
retriever: {use: history-similar, k: 3, reads: image}
encoders:
  image:
    use: torchvision
    name: resnet18
    weights: none
    size: 32
    drop_blocks: 3
    grid: 2
    frozen: true
    reads: [images, prior.images]
  report:
    use: bilstm
    width: 16
    layers: 1
    dropout: 0.5
    frozen: false
    reads: [prior.report]
  history:
    use: transformer
    width: 16
    layers: 1
    heads: 2
    feed_forward: 16
    dropout: 0.1
    frozen: false
    reads: [indication]
fusions:
  delta:
    use: delta
    width: 16
    gate: true
    marks: true
    norm: true
    positions: true
    dropout: 0.3
    reads: {current: images, prior: prior.images, text: prior.report, own: retriever.own}
  disease:
    use: disease
    width: 16
    states: 2
    terms: [states, topics, fused]
    threshold: null
    dropout: 0.1
    grid: 2
    norm: true
    reads: {image: images, text: indication}
decoder:
  use: lstm
  width: 32
  heads: 2
  dropout: 0.0
  reads: [delta.current, delta.change, delta.text, disease]
interpreter: {use: transformer, width: 16, layers: 1, heads: 2, feed_forward: 16, dropout: 0.1, states: 2}
stages:
  write:
    losses: {decoder.words: 1.0, disease.states: 1.0}
    frozen: []
    epochs: 20
    patience: 10
    min_epochs: 20
    monitor: bleu-4
    batch_size: 8
    micro_batch_size: null
    optimizer: adam
    lr: 0.02
    schedule: cosine
    betas: [0.9, 0.999]
    weight_decay: 0.0
    clip: 5.0
    label_smoothing: 0.1
  interpret:
    losses: {interpreter.reports: 1.0}
    frozen: []
    epochs: 10
    patience: 10
    min_epochs: 0
    monitor: bleu-4
    batch_size: 32
    micro_batch_size: null
    optimizer: adam
    lr: 0.01
    schedule: constant
    betas: [0.9, 0.999]
    weight_decay: 0.0
    clip: 0.0
    label_smoothing: 0.0
search: {beams: 3, length_penalty: 1.0, max_tokens: auto, batch_size: 64}
metrics:
- {use: bleu}
- {use: rouge-l}
- {use: cider}
protocol: default-v1
cache: true
precision: fp32
