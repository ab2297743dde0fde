# MV: both views, without the indication (Table 1).
#
#   mrg build --recipe paper/three-module-mv.yaml --data D
extends: three-module-mv-t.yaml
encoders: {history: null}
