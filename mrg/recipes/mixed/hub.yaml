# A hub vision model and a hub language model, joined by LoRA. Slow without a GPU.
#
#   mrg build --recipe mixed/hub.yaml --data D
encoders:
  image: {use: hub-image, name: microsoft/resnet-50, frozen: true, reads: [images]}
fusions:
  visual: {use: project, width: 256, norm: true, positions: true, dropout: 0.3, reads: [images]}
decoder:
  {use: hub-lm, name: distilbert/distilgpt2, tune: lora, rank: 8, reads: [visual], prompt: "Indication: {indication}"}
stages:
  write: {losses: {decoder.words: 1}, optimizer: adamw, lr: 1e-3, schedule: cosine, batch_size: 8, epochs: 6, clip: 1}
search: {batch_size: 16}
