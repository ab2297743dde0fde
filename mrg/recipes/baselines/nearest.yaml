# The report of the training study with the most similar images, by a frozen ResNet-50.
#
#   mrg build --recipe baselines/nearest.yaml --data D
retriever: {use: similar, k: 1}
encoders:
  image:
    {use: torchvision, name: resnet50, weights: timm/resnet50.a1_in1k, drop_blocks: 1, grid: 4, colour: true, frozen: true}
decoder: {use: copy}
