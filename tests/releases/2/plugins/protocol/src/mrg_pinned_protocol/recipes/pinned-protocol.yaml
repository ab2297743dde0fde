# The patient's last report again, scored under 'pinned-protocol'. Nothing is trained.
#
#   mrg build --recipe pinned-protocol.yaml
extends: mrg-toolkit:baselines/last-report.yaml
protocol: "pinned-protocol"
