# The patient's last report again, scored by 'pinned-metric'. Nothing is trained.
#
#   mrg build --recipe pinned-metric.yaml
extends: mrg-toolkit:baselines/last-report.yaml
metrics: [rouge-l, "pinned-metric"]
