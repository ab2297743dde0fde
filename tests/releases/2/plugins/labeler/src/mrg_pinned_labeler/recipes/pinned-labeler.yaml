# The patient's last report again, scored on the findings that 'pinned-labeler' reads. Nothing is trained.
#
#   mrg build --recipe pinned-labeler.yaml
#
# To give a model its topics instead, name it in a recipe's `labelers`.
extends: mrg-toolkit:baselines/last-report.yaml
metrics: [bleu, {use: clinical, labeler: "pinned-labeler"}]
