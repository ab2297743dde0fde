# A vision-language model on your server, which drafts from the images, the indication and the last report.
#
#   MRG_SERVED_URL=http://127.0.0.1:8000/v1 mrg build --recipe served/zero-shot.yaml --data D --set decoder.model=NAME
#
# Nothing is trained. docs/served.md says what is sent.
data: {max_images: 4}
retriever: {use: history, k: 1}
decoder:
  use: served
  model: google/medgemma-4b-it
  inputs: [images, indication, prior.report]
search: {batch_size: 32}
