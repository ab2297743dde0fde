# DeltaNet's Rc ablation: the prior report, without its image (Table 5).
#
#   mrg build --recipe paper/deltanet-rc.yaml --data D
extends: deltanet-ic-rc.yaml
encoders: {image: {reads: [images]}}
fusions: {visual: {reads: [images]}, ic: null}
decoder: {reads: [visual.images, rc]}
