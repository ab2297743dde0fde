# SV with the interpreter (Table 4, R + Interpreter).
#
#   mrg build --recipe paper/three-module-sv-i.yaml --data D
extends: three-module-mv-t-i.yaml
data: {views: [frontal]}
encoders: {history: null}
