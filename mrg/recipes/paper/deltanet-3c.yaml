# DeltaNet-3C at the paper's settings: three similar cases (Wu et al., COLING 2022, Table 1).
#
#   mrg build --recipe paper/deltanet-3c.yaml --data D
#
# Add `--set sizes=deltanet` to run this or any other paper/deltanet-* recipe at the sizes of deltanet.yaml.
#
# The paper retrieves with CheXNet, which cannot be shipped, so this retrieves with its own image encoder.
# With a CheXNet checkpoint, add:
#   --set 'encoders.retrieval={use: torchvision, name: densenet121, weights: chexnet.pth, frozen: true}'
#   --set retriever.reads=retrieval
data: {views: [frontal]}
retriever: {use: similar, k: 3}
encoders:
  image: {use: torchvision, name: resnet152, weights: torchvision, size: 224, frozen: true, reads: [images, prior.images]}
  report: {use: bilstm, width: 512, layers: 2, reads: [prior.report]}
fusions:
  delta: {use: delta, width: 512, gate: true}
decoder: {use: lstm, width: 512, heads: 8, dropout: 0.5, reads: [delta.current, delta.change, delta.text]}
stages:
  write:
    losses: {decoder.words: 1}
    optimizer: adam
    lr: 5e-4
    betas: [0.8, 0.999]
    batch_size: 32
    epochs: 100
    patience: 20  # The paper stops early, but does not say when.
    clip: 5
    label_smoothing: 0.1
search: {beams: 3, max_tokens: 80}
metrics: [bleu, rouge-l, cider]
