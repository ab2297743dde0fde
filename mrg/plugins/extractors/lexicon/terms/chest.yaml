# The lungs, the pleura, the heart and the mediastinum, on films and CT.

findings:
  # Lungs
  opacity:
    place: lung
    terms: [opacification, opacified, opac, shadowing, haziness, hazy, ground glass, groundglass, ggo, crazy paving, paving stone,
      tree in bud, budding tree, reticulation, patches, white out, whiteout, streakiness, subpleural line, strips]
    at:
      lung: [density]
      pleura: [density]
      chest: [density]
      any: [ground-glass density, patchy density, reticular density, hazy density, interstitial density]
  consolidation: {place: lung, terms: [consolidated, consolidative, consolidating, consol, solid shadow]}
  infiltrate: {place: lung, terms: [infiltration, infil, infiltrative, (nodular or |)infiltrative lesion, exudation]}
  airspace disease:
    organ: lung
    terms: [air space disease, airspace process, air space process, alveolar disease, alveolar process,
      airspace abnormality, airspace change, air space change, parenchymal disease]
  atelectasis:
    organ: lung
    terms: [atelectasis, atelectases, atelectatic, atelectatic change, atx, atel, microatelectasis, fibroatelectatic,
      fibroatelectasis, fibroatelectatic change]
    at: {lung: [collapse]}
  collapse: {place: lung, terms: [collapsed]}
  volume loss: {place: lung, terms: [loss of volume]}
  scar:
    terms: [scarring, scarred, cicatrix, cicatricial, fibrotic band, parenchymal band, fibrous band, fibrous strip,
      sequela change, sequelae change, sequelae changes, sequel change, fibrotic sequela, fibrotic sequelae,
      pleuroparenchymal sequela, pleuroparenchymal sequelae, fibrotic recession, fibrous cord]
  fibrosis: {place: lung, terms: [fibrotic, fibrotic change, fibrosing, fibrotic density]}
  honeycombing: {organ: lung, terms: [honeycomb, honeycomb change]}
  interstitial lung disease:
    organ: lung
    terms: [interstitial disease, ild, uip, nsip, interstitial pneumonia, interstitial change, interstitial process,
      interstitial abnormality, interstitial lung abnormality, interstitial pattern]
  increased lung markings:
    organ: lung
    terms: [interstitial prominence, interstitial marking, prominent interstitium, coarsening of the interstitium]
    at: {lung markings: [increased, prominent, coarse, thickening, prominence, accentuated]}
  bronchovascular crowding: {organ: lung, terms: [crowding, crowded, vascular crowding]}
  septal thickening:
    organ: lung
    terms: [septal thickening, septal line, kerley, kerley b line, kerley line, interstitial thickening]
    at: {interlobular septa: [thickening, prominent]}
  mosaic attenuation: {organ: lung, terms: [mosaic pattern, mosaic perfusion, mosaic attenuation pattern, mosaic density]}
  halo sign: {organ: lung, terms: [(reversed|reverse|inverted) halo sign]}
  pleural retraction: {organ: pleura, terms: [pleural (tag|tail|indentation|traction)]}
  air trapping: {organ: lung}
  air bronchogram: {organ: lung, terms: [bronchial air image, bronchial gas image, air bronchial sign, bronchogram]}
  granuloma: [granulomata, granulomatous calcification, granulomatous nodule]
  granulomatous disease: [granulomatous infection, granulomatous process, granulomatous change, granulomatous, histoplasmosis]
  cavity: {place: lung, terms: [cavitation, cavitary, cavitating]}
  emphysema: {place: lung, terms: [emphysematous, emphysematous change, emphysematous disease]}
  bulla: {place: lung, terms: [bullae, bleb, bullous, bullous change, bullous disease, pneumatocele, air cyst]}
  copd:
    organ: lung
    sided: false
    terms: [chronic obstructive pulmonary disease, obstructive pulmonary disease, obstructive lung disease,
      chronic obstructive lung disease, obstructive airway disease, obstructive disease]
  hyperinflation:
    organ: lung
    terms: [hyperinflation, hyperinflated, hyperexpanded, hyperexpansion, hyperaerated, hyperaeration, overinflated,
      overinflation, hyper inflated, hyper expanded, overexpanded]
    at: {lung volume: [increased, large, elevated]}
  low lung volumes:
    organ: lung
    terms: [hypoinflation, hypoinflated, hypoventilation, hypoventilated, hypoventilatory, underinflated, low volume,
      hypoexpanded, hypoaerated, poor inspiration, shallow inspiration]
    at: {lung volume: [low, decreased, small]}
  lucency:
    terms: [lucent, translucent, hyperlucent, hyperlucency, radiolucency]
    at: {lung: [decreased density, hypodense density, hypointense density]}
  edema: {place: lung, terms: [edematous, fluid overload, volume overload]}
  pulmonary congestion:
    organ: lung
    terms: [congestion, congested, vascular congestion, venous congestion, cephalization, vascular redistribution,
      vascular prominence, vascular engorgement, venous hypertension, vascular indistinctness]
    at: {pulmonary vessels: [prominent, prominence, increased, engorged, accentuated, ill-defined]}
  pneumonia: {organ: lung, terms: [bronchopneumonia, pneumonic, pna, pneumonic (infiltration|infiltrate), chest infection]}
  infection: [infectious, infective, infectious process, infectious disease]
  pneumonitis: {organ: lung, terms: [alveolitis]}
  chronic lung disease: {organ: lung, terms: [chronic (lung|pulmonary) change]}
  aspiration: {organ: lung}
  tuberculosis: [tb, tuberculous]
  sarcoidosis: [sarcoid]
  cystic fibrosis: {sided: false}
  contusion: []
  infarct: [infarction]

  # Airways
  bronchiectasis:
    organ: lung
    terms: [bronchiectasis, bronchiectatic, bronchiectatic change, bronchiolectasis, bronchiectases]
    at: {bronchus: [dilation, widening]}
  bronchial wall thickening:
    terms: [peribronchial thickening, peribronchial cuffing, bronchial cuffing]
    at: {bronchus: [thickening]}
  bronchitis: [bronchiolitis]
  small airway disease: [reactive airway disease]
  mucus plugging: [mucous plugging, mucus plug, mucous plug, mucoid impaction, mucus impaction]
  airway obstruction:
    terms: [endobronchial lesion, occlusive pathology, obstructive pathology]
    at: {bronchus: [obstruction, stenosis], trachea: [obstruction, stenosis]}

  # Pleura
  pleural effusion:
    organ: pleura
    terms: [hydrothorax, hydropneumothorax, subpulmonic fluid, pl. eff., pl eff]
    at: {pleura: [effusion, fluid, hypodense density, crescentic density], lung: [effusion], fissure: [effusion, fluid], costophrenic angle: [effusion, fluid],
      chest: [effusion, fluid, hypodense density], diaphragm: [effusion]}
  pneumothorax:
    organ: pleura
    terms: [pneumothorax, pneumothoraces, ptx, pnx, hydropneumothorax, hemopneumothorax, pleural air collection]
    at: {pleura: [gas]}
  hemothorax: {organ: pleura, terms: [hemopneumothorax]}
  empyema: {organ: pleura}
  pleural thickening:
    organ: pleura
    terms: [fibrothorax, pleural cap, apical cap, apical capping, pleural capping, pleural reaction]
    at: {pleura: [thickening], fissure: [thickening], "lung, apex": [thickening]}
  pleural plaque: {organ: pleura, at: {pleura: [plaque], diaphragm: [plaque]}}
  costophrenic blunting: {organ: pleura, terms: [blunting, blunted]}

  # Heart and vessels
  cardiomegaly:
    organ: heart
    sided: false
    terms: [cardiomegaly, cmg, cardiac hypertrophy]
    at: {heart: [enlargement, increased, large, prominent, prominence, widening, globular, dilation, elevated, borderline]}
  chamber enlargement: {organ: heart, sided: false, at: {heart chamber: [enlargement, dilation, prominent, prominence]}}
  heart failure: {organ: heart, sided: false, terms: [cardiac failure, congestive failure, congestive heart failure, chf, failure]}
  pericardial effusion:
    organ: pericardium
    sided: false
    terms: [hemopericardium]
    at: {pericardium: [effusion, fluid, hypodense density, crescentic density], heart: [effusion, fluid]}
  pericardial thickening: {organ: pericardium, sided: false, at: {pericardium: [thickening]}}
  atherosclerosis:
    terms: [atherosclerosis, atherosclerotic, atherosclerotic change, atherosclerotic disease, atheroma, atheromatous,
      atherosclerotic calcification, atheromatous plaque, atheroma plaque, atherosclerotic plaque, arteriosclerosis]
    at: {aorta: [calcification, plaque], coronary artery: [calcification, plaque], artery: [calcification, plaque]}
  tortuous aorta: {organ: aorta, sided: false, at: {aorta: [tortuosity]}}
  tortuosity: {terms: [tortuosity, unfolding], at: {any: [tortuous]}}
  aortic dilation: {organ: aorta, sided: false, at: {aorta: [dilation, enlargement, widening, prominent, prominence, increased]}}
  pulmonary artery enlargement:
    at: {pulmonary artery: [enlargement, dilation, prominent, prominence, widening, increased, large]}
  pulmonary hypertension: {sided: false, terms: [pulmonary arterial hypertension, pulmonary artery hypertension]}
  pulmonary embolism:
    terms: [pulmonary embolism, pulmonary embolus, pulmonary emboli, pulmonary thromboembolism, pe, saddle embolus]
    at: {pulmonary artery: [embolism, filling defect, thrombus], lung: [embolism]}

  # Mediastinum, diaphragm and chest wall
  mediastinal widening:
    organ: mediastinum
    sided: false
    at:
      mediastinum: &wide [widening, enlargement, prominent, prominence, increased]
      cardiomediastinum: *wide
  mediastinal shift:
    organ: mediastinum
    sided: false
    at: {mediastinum: [shift], heart: [shift], cardiomediastinum: [shift]}
  tracheal deviation: {organ: trachea, sided: false, at: {trachea: [shift]}}
  hilar enlargement: {organ: hilum, at: {hilum: [enlargement, prominent, prominence, large]}}
  pneumomediastinum: {organ: mediastinum, sided: false, at: {mediastinum: [gas, emphysema]}, terms: [pneumomediastinum]}
  pneumopericardium: {organ: pericardium, sided: false}
  pneumoperitoneum:
    sided: false
    terms: [free (air|gas), (free |)(intraperitoneal|subdiaphragmatic) (free |)(air|gas)]
    at: {diaphragm: [gas]}
  ascites: {at: {liver: [effusion], spleen: [effusion]}}
  hiatal hernia:
    sided: false
    terms: [(hiatal|hiatus) hernia, paraesophageal hernia, sliding hernia, intrathoracic stomach]
    at: {stomach: [hernia], esophagus: [hernia]}
  elevated diaphragm: {organ: diaphragm, at: {diaphragm: [elevated, elevation]}}
  flattened diaphragm: {organ: diaphragm, terms: [flattening], at: {diaphragm: [flattened]}}
  eventration: {organ: diaphragm}
  subcutaneous emphysema:
    terms: [(surgical|subcutaneous) emphysema]
    at: {soft tissue: [emphysema, gas], chest wall: [emphysema, gas], neck: [emphysema, gas], axilla: [emphysema]}
  soft tissue swelling: {terms: [swelling], at: {soft tissue: [edema], chest wall: [edema]}}
  fat pad: [epicardial fat, pericardial fat, epicardial fat pad, pericardial fat pad, mediastinal fat]
  nipple shadow: []

places:
  lung:
    normal: [opacity, consolidation, nodule]
    terms: [pulmonary, pulm, pulm., (lung|pulmonary) parenchyma, lung field, intrapulmonary, airspace, air space, alveolar]
  lung, upper lobe: [upper lobe, rul, lul, superior lobe]
  lung, middle lobe: [middle lobe, rml]
  lung, lower lobe: [lower lobe, rll, lll, inferior lobe]
  lung, lingula: [lingula, lingular, (lingual|tongue) segment]
  lung, base: [base, lung base, basal, basilar, bibasilar, bibasal]
  lung, apex: [apex, apices, apical, biapical, lung apex, lung apices]
  lung, upper: [upper (zone|lung)]
  lung, middle: [midlung, (mid|middle) (lung|zone), midzone]
  lung, lower: [lower (zone|lung)]
  lung, perihilar: [perihilar, parahilar, infrahilar, suprahilar]
  lung, retrocardiac: [retrocardiac]
  lung markings:
    normal: [increased lung markings]
    terms: [marking, bronchovascular marking, interstitium, lung texture, texture (of|in) (both|the) lungs]
  lung volume: {normal: [low lung volumes, hyperinflation], terms: [pulmonary volume]}
  interlobular septa: [interlobular septum, interlobular septal, interlobular]
  pulmonary vessels:
    normal: [pulmonary congestion]
    terms: [pulmonary vasculature, pulmonary vascularity, vasculature, pulmonary vascular, vascular marking,
      pulmonary vascular marking, pulmonary vein]
  pleura:
    normal: [pleural effusion, pneumothorax]
    terms: [pleural, pleurae, pleural space, pleural cavity, thoracic cavity, chest cavity]
  fissure: [fissural, major fissure, minor fissure]
  costophrenic angle:
    normal: [costophrenic blunting]
    terms: [costophrenic, costophrenic sulcus, costophrenic sulci, costophrenic recess, cp angle, sulcus, sulci]
  heart:
    normal: [cardiomegaly]
    terms: [cardiac, cardiac chamber, heart shadow, cardiac shadow, cardiopericardial, cardiothoracic ratio, cardiothoracic index, ctr, cto,
      cardio thoracic (ratio|index), mediastinal (heart|cardiac) shadow]
  heart chamber: [left atrium, right atrium, left ventricle, right ventricle, left atrial, right atrial, left ventricular,
    right ventricular, atrium, atria, ventricle, atrial, ventricular, biatrial, right heart, left heart]
  heart border: ["(left |right |)(heart|cardiac) (border|margin)", cardiac apex]
  heart valve: [aortic valve, mitral valve, mitral annulus, mitral annular, mitral]
  pericardium: {normal: [pericardial effusion], terms: [pericardial, pericardial sac, pericardial cavity]}
  mediastinum:
    normal: [mediastinal widening]
    terms: [mediastinal, mediastinal shadow, (pre |)paratracheal, subcarinal, prevascular, pretracheal, precarinal,
      aortopulmonary window, aorticopulmonary, paramediastinal]
  cardiomediastinum:
    normal: [cardiomegaly, mediastinal widening]
    terms: [cardiomediastinal, cardio mediastinal]
  hilum: {normal: [hilar enlargement], terms: [hila, hilar, hilus, bihilar]}
  trachea: [tracheal, carina]
  bronchus: [bronchi, bronchial, airway, peribronchial, endobronchial, bronchial tube]
  aorta: {normal: [aortic dilation], terms: [aortic, thoracic aorta]}
  aorta, ascending: [ascending aorta, ascending thoracic aorta, aortic root]
  aorta, arch: [aortic arch, aortic knob, aortic knuckle]
  aorta, descending: [descending aorta, descending thoracic aorta]
  coronary artery: [coronary]
  pulmonary artery:
    normal: [pulmonary artery enlargement]
    terms: [pulmonary arterial, pulmonary trunk, main pulmonary artery, pulmonary conus]
  artery: [arterial, vascular]
  esophagus: [esophageal, thoracic esophagus]
  diaphragm: [hemidiaphragm, diaphragmatic, hemidiaphragmatic]
  chest: [thorax, hemithorax, hemithoraces, cardiopulmonary, intrathoracic, cardio pulmonary]
  chest wall: [thoracic wall]
  larynx: [laryngeal]
  thymus: [thymic]
  abdomen: [perihepatic, perisplenic, intraperitoneal, intraabdominal]
  vena cava: [svc, ivc, cavoatrial junction]
  soft tissue: [subcutaneous]
  neck: [supraclavicular]

sides:
  left: [lul, lll, lingula, lingular, lingual segment]
  right: [rul, rml, rll]
  bilateral: [bibasilar, bibasal, biapical, bihilar, texture (of|in) both lungs]

attributes:
  ground-glass: [groundglass, ggo, crazy paving]
  crazy paving: [paving stone]
  tree-in-bud: [budding tree]
  patchy: [patches, lamellar, flaky]
  linear: [streaky, bandlike, band like, platelike, plate like, discoid, curvilinear, strandy, striated, streakiness, strips, subpleural line]
  nodular: [reticulonodular, fibronodular, micronodular]
  reticular: [reticulation, reticulonodular, grid]
  hazy: [haziness]
  interstitial: []
  subsegmental: []
  lobar: []
  subpleural: [pleural based, (under|beneath) the pleura, subpleural line]
  pleuroparenchymal: [pleural parenchymal]
  peribronchovascular: []
  perifissural: []
  miliary: []
  confluent: []
  traction: []
  centrilobular: [centriacinar]
  paraseptal: []
  cavitary: [cavitating]
  bullous: []
  spiculated: []
  part-solid: [subsolid, semisolid, semi solid]
  loculated: []
  tension: []
  coarse: [coarsened, coarsening]
  accentuated: [accentuation]
  engorged: [engorgement]
  globular: []
  tortuous: [unfolded]
  flattened: [flat]
