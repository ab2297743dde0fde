# What a recipe gets when it is silent. It is data so that the core knows no plugin by name.
metrics: [bleu, rouge-l, cider]
deidentifiers: ["mrg-toolkit:rules"]
# Every recipe has these, before any of its own. It can change their options or their plugins, and null resets them.
rerankers: {mbr: {use: "mrg-toolkit:mbr"}}
guards: {copies: {use: "mrg-toolkit:copies"}, statements: {use: "mrg-toolkit:statements"}}
# The protocol that chooses checkpoints and recognises reports, and its name in recipes and results.
protocol: {plugin: "mrg-toolkit:default", name: default-v1}
# What `data.split_reports: true` stands for.
splitter: "mrg-toolkit:headings"
# The score that picks the best checkpoint.
monitor: bleu-4
# The metric and the score that pick the constant report.
constant: {metric: "mrg-toolkit:bleu", score: bleu-4}
extractor: "mrg-toolkit:lexicon"
# The labeler that mines the phrases which stand in for findings, where the extractor misses much of the reports.
wording: {labeler: "mrg-toolkit:phrases", count: 24}
# The metrics that every result has: of the extractor's findings, and in a build of any phrases that stand in for them.
findings_metric: "mrg-toolkit:errors"
wording_metric: "mrg-toolkit:clinical"
# What `mrg score` adds to the default metrics under a protocol, because papers that use it report them.
published: {r2gen-v1: [meteor]}
# Imported scores whose names match this pattern count errors, so that lower is better. 1/RadCliQ does not.
lower_is_better: "^(?!1/|inv).*radcliq"
# What an encoder's `finetune` trains under. The classifier is dropped afterwards.
finetune:
  labelers: ["mrg-toolkit:findings", "mrg-toolkit:columns", {use: "mrg-toolkit:phrases", count: 48}]
  labelers_without_reports: ["mrg-toolkit:columns"]
  classifier: {use: "mrg-toolkit:classifier", maxima: true, dropout: 0.2}
  stage: {optimizer: adamw, weight_decay: 0.05, schedule: one-cycle, warmup: 0.2, augment: fresh}
  lr_factor: 4
