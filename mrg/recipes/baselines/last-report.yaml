# The patient's last report again. A first visit gets the constant report.
#
#   mrg build --recipe baselines/last-report.yaml --data D
retriever: {use: history, k: 1}
decoder: {use: copy}
