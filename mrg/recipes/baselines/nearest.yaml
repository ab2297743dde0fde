# The report of the most similar training image, by the default recipe's backbone.
#
#   mrg build --recipe baselines/nearest.yaml --data D
data: {views: [frontal]}
retriever: {use: similar, k: 1}
encoders:
  image:
    {use: torchvision, name: resnet50, weights: timm/resnet50.a1_in1k, drop_blocks: 1, grid: 4, colour: true, frozen: true}
decoder: {use: copy}
