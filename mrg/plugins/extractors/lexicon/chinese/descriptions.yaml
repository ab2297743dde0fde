# How the attributes of the lexicon behave in Chinese grammar.

# A normal attribute and its opposite: 不均匀 is heterogeneous, and of an organ 均匀 says that it is not.
opposites:
  well-defined: ill-defined
  regular: irregular
  homogeneous: heterogeneous
  smooth: rough
  organized: disorganized
  patent: obstructed
  symmetric: asymmetric
  clear content: internal echoes
  clear markings: increased markings
  distinct cortex: indistinct cortex
  hilum preserved: hilum lost
  central: shifted
  mobile: immobile
  compressible: noncompressible
# What a lesion is when a sign is not seen in it.
unseen: {vascular: avascular, hilum preserved: hilum lost, acoustic shadowing: nonshadowing}
# What a normal aspect is not.
normal: {size: enlarged, diameter: dilated, thickness: thickened, echo: heterogeneous, flow: hypervascular}
# Attributes that are a lesion when they are seen alone: 见点状强回声.
lesions: [hypoechoic, hyperechoic, echogenic, anechoic, isoechoic, mixed echogenicity, solid-cystic, cystic, solid,
  cystic change]
# Attributes that are an opacity in a list with a nodule: 条索及结节影.
shadows: [patchy, linear, reticular]
# Attributes that end a lesion's description. One without any shares those of the next: 左侧大者…，右侧大者…，边界清晰.
outline: [well-defined, ill-defined, regular, irregular, vascular, avascular]
# The only attributes that a statement about blood flow gives.
flow: [vascular, hypervascular, hypovascular, patent]
# Parts that cover an organ, and are not in it.
superficial: [skin, subcutaneous tissue, muscle]
# Attributes that are no statement by themselves: 多发乳导管扩张.
modifiers: [multiple, two, focal, diffuse, subpleural, acute, chronic, old]
# Attributes that are an organ's own, though a finding follows: 胸膜增厚钙化.
states: [thickened, dilated, tortuous, rough]
# Attributes of a focus inside a lesion, and not of the lesion.
behind: [acoustic shadowing, nonshadowing, comet-tail]
# What lies in the lesion that is being described, though no word says so: 结节…，可见点状强回声.
contents: [calcification, echogenic]
# Findings that a later clause may name again, and that have a wall of their own.
general: [lesion, nodule, mass, cyst, lymph node, lymphadenopathy, plaque, opacity, density]
# Places that take no side from the clause before them: 左叶见结节，峡部见结节.
midline: ["thyroid, isthmus", "liver, bile duct", "liver, portal vein", "liver, hepatic vein", "liver, vessels", "liver, caudate lobe", "liver, hilum"]
# Places with no parenchyma or lobes. After them, 腺体 and 左叶 go back to the organ before.
regions: [axilla, chest wall, neck, abdomen, pelvis, groin, retroperitoneum, abdominal wall, popliteal fossa, limb,
  posterior trunk, face and scalp]
# Nor have these, which lead from an organ.
channels: [bile duct, ureter]
# Organs that have a 颈部 of their own.
necked: [gallbladder, pancreas, bladder, uterus]
