# mrg reads this file without importing the package.
api: 1
recipes: recipes
plugins:
  labeler:
    "pinned-labeler":
      target: mrg_pinned_labeler.plugin:PinnedLabeler
      summary: Findings by keyword, with simple negation.
