# mrg reads this file without importing the package.
api: 1
recipes: recipes
plugins:
  fusion:
    "pinned-fusion":
      target: mrg_pinned_fusion.plugin:PinnedFusion
      summary: Image patches, scaled and shifted by the indication.
