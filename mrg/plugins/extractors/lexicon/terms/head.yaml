# The head: enough to place general findings, and to tell that a report is not of the chest.

findings:
  subdural hematoma: {terms: [subdural (hematoma|hemorrhage), sdh], organ: brain}
  epidural hematoma: [(epidural|extradural) (hematoma|hemorrhage)]
  subarachnoid hemorrhage: {terms: [sah], organ: brain}
  midline shift: {terms: [midline shift, shift of( the|) midline], organ: brain, sided: false}
  hydrocephalus: {terms: [ventriculomegaly], at: {"brain, ventricle": [enlargement, dilation]}, organ: brain, sided: false}

places:
  brain: [head ct, ct (of the |)head, cerebral, intracranial, intracerebral, white matter, subdural, extra axial]
  brain, frontal lobe: [frontal lobe, frontoparietal, frontotemporal]
  brain, parietal lobe: [parietal lobe]
  brain, temporal lobe: [temporal lobe]
  brain, occipital lobe: [occipital lobe]
  brain, basal ganglia: [basal ganglia]
  brain, thalamus: [thalamus, thalamic]
  brain, cerebellum: [cerebellum, cerebellar]
  brain, brainstem: [brainstem, brain stem, pons]
  brain, ventricle: [(lateral|third|fourth) ventricle, intraventricular]
  skull: [calvarium, calvarial, skull base, (frontal|parietal|temporal|occipital|nasal) bone]
  paranasal sinus: [(maxillary|frontal|ethmoid|sphenoid) sinus, (paranasal|maxillary|frontal|ethmoid|sphenoid) sinuses]
  mastoid: [mastoid air cell, middle ear]
  orbit: [orbital]
