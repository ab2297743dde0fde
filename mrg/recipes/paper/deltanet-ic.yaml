# DeltaNet's Ic ablation: the prior image, without its report (Table 5).
#
#   mrg build --recipe paper/deltanet-ic.yaml --data D
extends: deltanet-ic-rc.yaml
encoders: {report: null}
fusions: {rc: null}
decoder: {reads: [visual.images, ic]}
