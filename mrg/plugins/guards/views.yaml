# Mentions of each view, as regular expressions in any case.
lateral:
  - '\blateral (?:chest )?(?:view|radiograph|film|projection|image)s?\b'
  - '\b(?:frontal|pa|ap) and lateral\b'
  - '侧位'
frontal:
  - '\b(?:frontal|pa|ap) (?:chest )?(?:view|radiograph|film|projection|image)s?\b'
  - '\b(?:frontal|pa|ap) and lateral\b'
  - '正侧?位'
