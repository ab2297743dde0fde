"""Upgrading a run of an earlier format as it is loaded. Nothing outside this package knows such a format.

`record` upgrades `run.json` and the recipe, and `fitted_state` what was fitted. The run's files are never changed.

| Format | Differs from the next in |
|---|---|
| 1 | Frozen features have single precision. Texts were learnt with their identifiers. It has no index of its wording. |
| 2 | Reports and images were read, and drafts guarded, by earlier rules. Inherited wording is not kept. |
| 3 | `mbr` is part of `search`, and its state is in `fitted/findings.safetensors`. |
| 4 | It has no extractor. Drafts are chosen and rated by mined phrases, which become its wording. |
"""
