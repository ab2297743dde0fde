# mrg reads this file without importing the package.
api: 1
recipes: recipes
plugins:
  retriever:
    "pinned-retriever":
      target: mrg_pinned_retriever.plugin:PinnedRetriever
      summary: The training studies whose reports have the words that the images predict.
