# mrg reads this file without importing the package.
api: 1
recipes: recipes
plugins:
  encoder:
    "pinned-encoder":
      target: mrg_pinned_encoder.plugin:PinnedEncoder
      summary: A small convolutional network, trained from scratch.
