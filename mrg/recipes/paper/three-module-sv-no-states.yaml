# SV without D_states (Table 4, R w/o D_states).
#
#   mrg build --recipe paper/three-module-sv-no-states.yaml --data D
extends: three-module-sv.yaml
fusions:
  disease: {terms: [topics, fused]}
