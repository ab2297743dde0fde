# DINOv2's patches, projected into the prompt of an instruction-tuned language model with LoRA. Slow without a GPU.
#
#   mrg build --recipe llm/prompted.yaml --data D
#
# The run stores DINOv2, the projector and the adapters, and refers to the language model by commit and hash.
encoders:
  image: {use: hub-image, name: facebook/dinov2-small, grid: 4, frozen: true, reads: [images]}
fusions:
  visual: {use: project, width: 512, norm: true, positions: true, dropout: 0.1, reads: [images]}
decoder:
  use: hub-lm
  name: HuggingFaceTB/SmolLM2-135M-Instruct
  tune: lora
  rank: 8
  pack: false
  reads: [visual]
  prompt: |
    Indication: {indication}
    Write the findings of the radiology report for this study.
stages:
  write: {losses: {decoder.words: 1}, optimizer: adamw, lr: 1e-3, schedule: cosine, batch_size: 8, epochs: 6, clip: 1}
search: {batch_size: 16}
