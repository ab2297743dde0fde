# MV+T: both views and the indication, without the interpreter (Table 1; Table 4, C with D_enriched).
#
#   mrg build --recipe paper/three-module-mv-t.yaml --data D
extends: three-module-mv-t-i.yaml
interpreter: null
stages: {interpret: null, refine: null}
