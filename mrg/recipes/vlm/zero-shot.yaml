# A vision-language model as it comes, with no training: the baseline for vlm/lora.
#
#   mrg build --recipe vlm/zero-shot.yaml --data D
#
# Name another model with --set decoder.name=google/medgemma-4b-it --set decoder.dtype=bfloat16.
decoder:
  use: hub-vlm
  name: HuggingFaceTB/SmolVLM-256M-Instruct
  tune: frozen
  prompt: |
    Indication: {indication}
    Write the findings of the radiology report for this study.
search: {beams: 1, batch_size: 8}
