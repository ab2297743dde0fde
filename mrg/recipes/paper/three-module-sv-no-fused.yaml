# SV without D_fused (Table 4, R w/o D_fused).
#
#   mrg build --recipe paper/three-module-sv-no-fused.yaml --data D
extends: three-module-sv.yaml
fusions:
  disease: {terms: [states, topics]}
