# The search of docs/results.md, for deltanet.yaml.
stages.write.lr: {low: 5e-4, high: 2e-2, log: true}
stages.write.label_smoothing: {low: 0, high: 0.2}
decoder.dropout: {low: 0, high: 0.6}
fusions.plan.least: {low: 0.1, high: 0.6}
search.length_penalty: {low: 0.8, high: 1.6}
