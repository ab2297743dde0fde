# The training report that a regression on frozen ResNet-18 features expects to fit best: the control to beat.
#
#   mrg build --recipe baselines/probe.yaml --data D
labelers: [{use: phrases, count: 24}]
retriever: {use: probe}
encoders:
  image:
    use: torchvision
    name: resnet18
    weights: timm/resnet18.a1_in1k
    drop_blocks: 1
    blocks: 2
    grid: 1
    colour: true
    frozen: true
decoder: {use: copy}
