# mrg reads this file without importing the package.
api: 1
recipes: recipes
plugins:
  retriever:
    "pinned-retriever":
      target: mrg_pinned_retriever.plugin:PinnedRetriever
      summary: The nearest training studies, by the distance of their image features.
