# The encoder 'pinned-encoder', read by a small LSTM.
#
#   mrg build --recipe pinned-encoder.yaml
data: {views: [frontal]}
encoders:
  image: {use: "pinned-encoder", width: 64, reads: [images]}
decoder: {use: lstm, width: 64, heads: 4, dropout: 0.1, reads: [images]}
stages:
  write: {losses: {decoder.words: 1}, lr: 5e-3, schedule: cosine, batch_size: 16, epochs: 8, min_epochs: 7, clip: 1}
