# mrg reads this file without importing the package.
api: 1
recipes: recipes
plugins:
  metric:
    "pinned-metric":
      target: mrg_pinned_metric.plugin:PinnedMetric
      summary: The F1 of the words that a draft shares with its reference.
