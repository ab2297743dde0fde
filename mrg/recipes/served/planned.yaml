# A classifier trained here plans the findings, and a model on your server writes them up.
#
#   MRG_SERVED_URL=http://127.0.0.1:8000/v1 mrg build --recipe served/planned.yaml --data D --set decoder.model=NAME
#
# For a model that reads no images, add --set decoder.inputs=[indication,prior.report]. No image is then sent.
extends: zero-shot.yaml
labelers: [{use: findings, changes: false}, columns]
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
    reads: [images]
fusions:
  classifier: {use: classifier, maxima: true, dropout: 0.5}
  plan: {use: plan, width: 1, reads: {checklist: classifier.checklist}}
stages:
  classify: {losses: {classifier.states: 1}, lr: 3e-3, schedule: cosine, batch_size: 16, epochs: 14, average: true}
