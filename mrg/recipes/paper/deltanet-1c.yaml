# DeltaNet-1C: one similar case, and so no gate (Table 1).
#
#   mrg build --recipe paper/deltanet-1c.yaml --data D
extends: deltanet-3c.yaml
retriever: {k: 1}
fusions:
  delta: {gate: false}
