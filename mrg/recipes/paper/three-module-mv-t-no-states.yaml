# MV+T without D_states (Table 4, C w/o D_states).
#
#   mrg build --recipe paper/three-module-mv-t-no-states.yaml --data D
extends: three-module-mv-t.yaml
fusions:
  disease: {terms: [topics, fused]}
