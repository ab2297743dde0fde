# DeltaNet's comparison and decoder alone, on one view and in words: all that most tests need.
extends: deltanet.yaml
data: {views: [frontal]}
vocabulary: null
labelers: null
retriever: {standardise: null}
encoders: {history: null}
fusions: {classifier: null, plan: null}
decoder: {feed: null, reads: [delta.current, delta.change, delta.text]}
stages: {write: {losses: {classifier.states: null}}}
search: {beams: 3, length_penalty: null}
rerankers: {mbr: {plan: null}}
