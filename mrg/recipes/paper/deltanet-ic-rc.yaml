# DeltaNet's Ic+Rc ablation: the prior image and report, averaged and joined at the output (Table 5).
#
#   mrg build --recipe paper/deltanet-ic-rc.yaml --data D
extends: deltanet-1c.yaml
fusions:
  delta: null
  visual: {use: project, width: 512, reads: [images, prior.images]}
  ic: {use: pool, reads: [visual.prior.images]}
  rc: {use: pool, reads: [prior.report]}
decoder: {reads: [visual.images, ic, rc]}
