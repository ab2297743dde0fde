# Regular expressions, in any case.
comparison:
  - '\b(?:unchanged|stable|interval|compared (?:to|with)|in comparison|again (?:seen|noted|demonstrated))\b'
  - '\b(?:prior|previous|earlier|last) (?:stud|exam|film|radiograph|imag|scan|x-ray|ct\b)\w*\b'
  - '\b(?:than (?:before|previously)|(?:is|are) (?:new|larger|smaller))\b'
  - '\b(?:resolved|improved|worsened|persistent|no longer|redemonstrat\w+)\b'
  - '较前|同前|对比(?!剂|增强)|相仿|前片'
views:
  lateral:
    - '\blateral (?:chest )?(?:view|radiograph|film|projection|image)s?\b'
    - '\b(?:frontal|pa|ap) and lateral\b'
    - '侧位'
  frontal:
    - '\b(?:frontal|pa|ap) (?:chest )?(?:view|radiograph|film|projection|image)s?\b'
    - '\b(?:frontal|pa|ap) and lateral\b'
    - '正侧?位'
