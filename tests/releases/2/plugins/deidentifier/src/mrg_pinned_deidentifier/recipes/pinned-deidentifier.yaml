# The patient's last report again, with 'pinned-deidentifier' beside the built-in rules. Nothing is trained.
#
#   mrg build --recipe pinned-deidentifier.yaml
extends: mrg-toolkit:baselines/last-report.yaml
deidentifiers: ["mrg-toolkit:rules", "pinned-deidentifier"]
