# mrg reads this file without importing the package.
api: 1
recipes: recipes
plugins:
  protocol:
    "pinned-protocol":
      target: mrg_pinned_protocol.plugin:PinnedProtocol
      summary: Lower case, without punctuation, and with every number alike.
