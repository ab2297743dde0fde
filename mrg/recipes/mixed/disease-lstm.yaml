# The three-module model's classifier and interpreter, with DeltaNet's LSTM.
#
#   mrg build --recipe mixed/disease-lstm.yaml --data D
extends: ../three-module.yaml
decoder: {use: lstm, width: 128, heads: 4, dropout: 0.3, feed: true}
