# DeltaNet's Basic model: the current image alone (section 3.2).
#
#   mrg build --recipe paper/deltanet-basic.yaml --data D
extends: deltanet-3c.yaml
retriever: null
encoders: {image: {reads: [images]}, report: null}
fusions: {delta: null, visual: {use: project, width: 512, reads: [images]}}
decoder: {reads: [visual]}
