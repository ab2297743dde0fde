# mrg reads this file without importing the package.
api: 1
recipes: recipes
plugins:
  interpreter:
    "pinned-interpreter":
      target: mrg_pinned_interpreter.plugin:PinnedInterpreter
      summary: A convolution along the report, and the strongest response to each topic.
