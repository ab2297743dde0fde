# SV: the frontal view alone (Table 1; Table 4, R with D_enriched).
#
#   mrg build --recipe paper/three-module-sv.yaml --data D
extends: three-module-mv.yaml
data: {views: [frontal]}
