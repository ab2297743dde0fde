# Each study gets the report of the one that 'pinned-retriever' retrieves.
#
#   mrg build --recipe pinned-retriever.yaml
data: {views: [frontal]}
retriever: {use: "pinned-retriever", k: 1}
encoders:
  # Untrained, so that nothing is downloaded. For better matches, set weights to timm/resnet18.a1_in1k.
  image: {use: torchvision, name: resnet18, weights: none, size: 64, drop_blocks: 2, frozen: true}
decoder: {use: copy}
