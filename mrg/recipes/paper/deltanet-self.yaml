# DeltaNet with the patient's own last study as its prior (Table 4, Self; 1C of Table 2).
#
#   mrg build --recipe paper/deltanet-self.yaml --data D
extends: deltanet-1c.yaml
retriever: {use: history, k: 1}
