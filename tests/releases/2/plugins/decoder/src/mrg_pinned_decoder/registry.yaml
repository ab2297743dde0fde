# mrg reads this file without importing the package.
api: 1
recipes: recipes
plugins:
  decoder:
    "pinned-decoder":
      target: mrg_pinned_decoder.plugin:PinnedDecoder
      summary: A GRU that attends to each memory.
