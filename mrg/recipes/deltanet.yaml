# DeltaNet with three priors, which decides on its findings and then writes them. It is sized to train on a CPU.
#
#   mrg build --recipe deltanet.yaml --data D
#
# Its differences, gate, BiLSTM and attending LSTM are the paper's (paper/deltanet-3c.yaml). It departs from it in:
# - reading all of a study's images and its indication, for one frontal view. In training, some studies lose images;
# - a ResNet-18 without its last block, fine-tuned on the training reports' findings, for ResNet-152. It also finds
#   the similar cases, as CheXNet does in the paper;
# - the means and maxima of two blocks in 16 patches, standardised, with dropout and learned positions, for 49 patches;
# - priors from the patient's history, filled up with similar cases, and marked so that they can be told apart;
# - a classifier and its plan, which the LSTM attends to and is fed with. A change since a prior is not planned, and
#   is left to the comparison;
# - taking the likeliest of 8 beams among those that best agree with the plan, for the likeliest of 3, with a length
#   penalty that is chosen on validation;
# - tokens that are common phrases as well as words, and a length limit that follows from the training reports;
# - width 128, 4 heads and a one-layer BiLSTM, for 512, 8 and two layers;
# - short training on a cosine schedule, with the weights of the last epochs averaged.
vocabulary: {kind: phrases}
labelers: [{use: findings, changes: false}, columns]
retriever: {use: history-similar, k: 3, standardise: true}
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
    reads: [images, prior.images]
  report: {use: bilstm, width: 128, layers: 1, dropout: 0.5, reads: [prior.report]}
  history: {use: transformer, width: 32, heads: 4, feed_forward: 64, reads: [indication]}
fusions:
  delta: {use: delta, width: 128, gate: true, marks: true, norm: true, positions: true, dropout: 0.3}
  classifier: {use: classifier, maxima: true, dropout: 0.5, reads: {text: indication}}
  plan: {use: plan, width: 128, reads: {checklist: classifier.checklist}}
decoder:
  use: lstm
  width: 128
  heads: 4
  dropout: 0.3
  feed: true
  reads: [delta.current, delta.change, delta.text, indication, plan.findings, plan.summary]
stages:
  write:
    losses: {decoder.words: 1, classifier.states: 1}
    lr: 3e-3
    schedule: cosine
    batch_size: 16
    epochs: 14
    min_epochs: 11
    average: true
    clip: 5
    label_smoothing: 0.1
    drop_views: 0.1
search: {beams: 8, length_penalty: auto}
rerankers:
  mbr: {plan: 1}
metrics: [bleu, rouge-l, cider]
