# MV+T without D_topics (Table 4, C w/o D_topics).
#
#   mrg build --recipe paper/three-module-mv-t-no-topics.yaml --data D
extends: three-module-mv-t.yaml
fusions:
  disease: {terms: [states, fused]}
