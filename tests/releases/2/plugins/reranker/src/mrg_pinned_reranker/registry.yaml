# mrg reads this file without importing the package.
api: 1
recipes: recipes
plugins:
  reranker:
    "pinned-reranker":
      target: mrg_pinned_reranker.plugin:PinnedReranker
      summary: The hypothesis whose words best fit those that the images predict.
