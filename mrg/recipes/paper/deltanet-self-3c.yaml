# DeltaNet-3C with the patient's own last three studies (Table 2).
#
#   mrg build --recipe paper/deltanet-self-3c.yaml --data D
extends: deltanet-3c.yaml
retriever: {use: history, k: 3}
