# MV+T without D_fused (Table 4, C w/o D_fused).
#
#   mrg build --recipe paper/three-module-mv-t-no-fused.yaml --data D
extends: three-module-mv-t.yaml
fusions:
  disease: {terms: [states, topics]}
