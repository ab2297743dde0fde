# One report for every study: the training report with the best validation BLEU-4.
#
#   mrg build --recipe baselines/constant.yaml --data D
decoder: {use: constant}
