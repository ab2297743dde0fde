# mrg reads this file without importing the package.
api: 1
recipes: recipes
plugins:
  dataset:
    "pinned-dataset":
      target: mrg_pinned_dataset.plugin:PinnedDataset
      summary: A folder for each patient, with a folder for each study.
