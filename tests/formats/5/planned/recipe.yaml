data:
  layout: null
  options: {}
  columns: {}
  encoding: null
  target: auto
  split_reports: true
  views: [frontal]
  max_images: null
  window: file
  split_seed: 0
  fold: null
  skip_bad: false
vocabulary: {kind: phrases, size: 8000, min_count: 2}
deidentifiers:
- {use: 'mrg-toolkit:rules'}
extractor: {use: 'mrg-toolkit:lexicon', terms: null}
labelers:
- {use: findings, extractor: null, count: 8, changes: true}
retriever: {use: history-similar, k: 3, standardise: true, topic_weight: 0.0, reads: image}
encoders:
  image:
    use: torchvision
    name: resnet18
    weights: none
    size: 32
    drop_blocks: 3
    blocks: null
    grid: 2
    colour: true
    frozen: true
    finetune: {blocks: 1, epochs: auto, lr: 0.0035, batch_size: 16, micro_batch_size: null}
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
    width: 8
    layers: 1
    heads: 2
    feed_forward: 8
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
  classifier:
    use: classifier
    grid: 2
    maxima: true
    dropout: 0.5
    reads: {image: images, text: indication}
  plan:
    use: plan
    width: 8
    least: 0.2
    reads: {checklist: classifier.checklist}
decoder:
  use: lstm
  width: 16
  heads: 2
  dropout: 0.3
  feed: true
  reads: [delta.current, delta.change, delta.text, indication, plan.findings, plan.summary]
interpreter: null
stages:
  write:
    losses: {decoder.words: 1.0, classifier.states: 1.0}
    frozen: []
    epochs: 6
    patience: 10
    min_epochs: 0
    average: false
    monitor: bleu-4
    batch_size: 4
    micro_batch_size: null
    log_steps: 100
    checkpoint_steps: 1000
    optimizer: adam
    optimizer_options: {}
    lr: 0.02
    schedule: cosine
    schedule_options: {}
    warmup: null
    lr_factors: {}
    betas: [0.9, 0.999]
    weight_decay: 0.0
    clip: 5.0
    label_smoothing: 0.1
    augment: 0
    drop_views: 0.1
    reward: {}
    reward_samples: 4
search:
  beams: 8
  length_penalty: 1.0
  min_tokens: 1
  max_tokens: auto
  no_repeat: 0
  repeats: false
  samples: 0
  temperature: 1.0
  top_p: 1.0
  tune:
    length_penalty: [1.0, 1.2, 1.4]
  batch_size: 64
rerankers:
  mbr:
    use: mrg-toolkit:mbr
    consensus: {}
    overlap: 0.0
    word_cost: 0.2
    findings: 0.0
    plan: 1.0
    neighbours: 0
    neighbour_temperature: 0.1
    neighbour_share: 0.5
    borrow: 0.0
    reuse: 0
guards:
  copies: {use: 'mrg-toolkit:copies', blank: true}
  statements: {use: 'mrg-toolkit:statements'}
metrics:
- {use: bleu}
- {use: rouge-l}
- {use: cider}
protocol: default-v1
cache: true
precision: fp32
ensemble: 1
init_from: null
val_studies: 2000
