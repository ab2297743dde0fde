# mrg reads this file without importing the package.
api: 1
recipes: recipes
plugins:
  deidentifier:
    "pinned-deidentifier":
      target: mrg_pinned_deidentifier.plugin:PinnedDeidentifier
      summary: A hospital's own record numbers.
