# DeltaNet with another patient's case as its prior (Table 4, Others). The model is 1C.
#
#   mrg build --recipe paper/deltanet-others.yaml --data D
extends: deltanet-1c.yaml
