# The patient's last report again, on data in the layout 'pinned-dataset'. Nothing is trained.
#
#   mrg build --recipe pinned-dataset.yaml --data sample
extends: mrg-toolkit:baselines/last-report.yaml
data: {layout: "pinned-dataset"}
