api: 1
recipes: recipes
plugins:
  fusion:
    contrastive:
      target: mrg_contrastive.fusion:Contrastive
      summary: A loss that matches each study's images with its own report (symmetric InfoNCE).
      trial: {width: 8}
