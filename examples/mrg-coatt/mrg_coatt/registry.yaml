api: 1
recipes: recipes
plugins:
  fusion:
    coatt-tags:
      target: mrg_coatt.tags:TagPrediction
      summary: A classifier of tags, and the embeddings of the likeliest (CoAtt).
      trial: {width: 8, m: 2}
  decoder:
    coatt:
      target: mrg_coatt.decoder:HierarchicalLstm
      summary: A sentence LSTM with co-attention and stop control, over a word LSTM (CoAtt).
      trial: {width: 16, reads: [images, topics]}
