# From the lexicon's findings to CheXpert's labels. The first row that fits a finding gives its label.
#
#   findings: its name is one of these
#   at:       its organ is one of these; null stands for none
#   with:     it has one of these attributes
#   label:    null for a finding that has none

topics: [No Finding, Enlarged Cardiomediastinum, Cardiomegaly, Lung Lesion, Lung Opacity, Edema, Consolidation, Pneumonia,
  Atelectasis, Pneumothorax, Pleural Effusion, Pleural Other, Fracture, Support Devices]

# A report that states nothing but these and Support Devices is No Finding.
no disease: [interval change, low lung volumes, bronchovascular crowding, fat pad, nipple shadow, postoperative change,
  cholecystectomy, surgical material, stent]

# "Stable" does not say whether the mediastinum was normal before. CheXbert calls that uncertain.
uncertain if unchanged: {mediastinum: Enlarged Cardiomediastinum, cardiomediastinum: Enlarged Cardiomediastinum}

rows:
  - {label: null, findings: [nodule, opacity], with: [calcified]}
  - {label: null, findings: [lesion, metastasis], with: [lytic, sclerotic]}
  - {label: null, findings: [infection], with: [old]}
  - {label: Enlarged Cardiomediastinum, findings: [mediastinal widening]}
  - {label: Cardiomegaly, findings: [cardiomegaly, chamber enlargement]}
  - {label: Lung Lesion, findings: [opacity], with: [nodular], at: [lung]}
  - label: Lung Lesion
    findings: [nodule, mass, lesion, cavity, malignancy, metastasis]
    at: [lung, pleura, fissure, hilum, mediastinum, chest, null]
  - {label: Pleural Other, findings: [scar, fibrosis, calcification], at: [pleura]}
  - {label: Pleural Other, findings: [pleural thickening, pleural plaque]}
  - label: Lung Opacity
    findings: [opacity, infiltrate, airspace disease, scar, fibrosis, interstitial lung disease, increased lung markings]
    at: [lung, pleura, hilum, chest, costophrenic angle, null]
  - {label: Edema, findings: [edema, pulmonary congestion, heart failure], at: [lung, heart, hilum]}
  - {label: Consolidation, findings: [consolidation]}
  - {label: Pneumonia, findings: [pneumonia, infection], at: [lung, null]}
  - {label: Atelectasis, findings: [atelectasis]}
  - {label: Pneumothorax, findings: [pneumothorax]}
  - {label: Pleural Effusion, findings: [pleural effusion]}
  - {label: Fracture, findings: [fracture]}
  - label: Support Devices
    findings: [endotracheal tube, tracheostomy tube, enteric tube, chest tube, central line, catheter, tube, pacemaker,
      device, prosthetic valve]
