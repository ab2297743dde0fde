# The report of the most similar training image, by the default recipe's backbone.
#
#   mrg build --recipe baselines/nearest.yaml --data D
data: {views: [frontal]}
retriever: {use: similar, k: 1}
encoders:
  image: {use: torchvision, name: resnet18, weights: timm/resnet18.a1_in1k, frozen: true}
decoder: {use: copy}
