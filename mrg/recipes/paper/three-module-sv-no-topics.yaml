# SV without D_topics (Table 4, R w/o D_topics).
#
#   mrg build --recipe paper/three-module-sv-no-topics.yaml --data D
extends: three-module-sv.yaml
fusions:
  disease: {terms: [states, fused]}
