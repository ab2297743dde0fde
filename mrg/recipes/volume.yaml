# A whole CT volume: a 2D encoder over its slices, joined by their positions. It decides on its findings, then writes.
#
#   mrg build --recipe volume.yaml --data D
#
# It is sized for chest CT on a CPU (docs/volumes.md):
# - up to 128 slices of a study, evenly spread, which is about one in 2.5 mm of a chest;
# - one window from -1000 to 200 HU, which keeps both lung and soft tissue, but not the detail of bone;
# - the first half of a frozen ResNet-18 at 256 pixels, in 8 × 8 patches. Its cached features take 49 kB a slice.
#   It is not fine-tuned, as each epoch of that would encode every slice again;
# - no priors. The plan and the decoder are those of deltanet.yaml.
data:
  max_images: 128
  window: {centre: -400, width: 1200}
vocabulary: {kind: phrases}
labelers: [{use: findings, changes: false}, columns]
encoders:
  image:
    use: torchvision
    name: resnet18
    weights: timm/resnet18.a1_in1k
    size: 256
    drop_blocks: 2
    blocks: 2
    grid: 8
    frozen: true
    reads: [images]
  history: {use: transformer, width: 32, heads: 4, feed_forward: 64, reads: [indication]}
fusions:
  volume: {use: volume}
  visual: {use: project, width: 128, norm: true, positions: true, dropout: 0.3, reads: [volume.regions]}
  plan: {use: plan, width: 128}
decoder:
  use: lstm
  width: 128
  heads: 4
  dropout: 0.3
  feed: true
  reads: [visual, indication, plan.findings, plan.summary]
stages:
  write:
    losses: {decoder.words: 1, volume.states: 1, volume.penalty: 5e-3}
    lr: 3e-3
    lr_factors: {volume: 7}
    schedule: cosine
    batch_size: 8
    epochs: 10
    min_epochs: 8
    average: true
    clip: 5
    label_smoothing: 0.1
search: {beams: 8, length_penalty: auto, batch_size: 8}
rerankers:
  mbr: {plan: 1}
metrics: [bleu, rouge-l, cider]
