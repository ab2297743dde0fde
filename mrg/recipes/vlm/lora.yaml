# A vision-language model with LoRA on its language model. Slow without a GPU.
#
#   mrg build --recipe vlm/lora.yaml --data D
#
# The run stores the adapters, and refers to the model by commit and hash.
extends: zero-shot.yaml
decoder: {tune: lora, rank: 8}
stages:
  write:
    losses: {decoder.words: 1}
    optimizer: adamw
    lr: 1e-3
    schedule: cosine
    batch_size: 4
    epochs: 3
    clip: 1
