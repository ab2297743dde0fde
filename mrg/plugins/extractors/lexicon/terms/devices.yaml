# Tubes, lines and implants.

findings:
  endotracheal tube: {sided: false, terms: [ett, et tube, intubation tube]}
  tracheostomy tube: {sided: false, terms: [tracheostomy, trach, tracheostomy cannula]}
  enteric tube:
    sided: false
    terms: [nasogastric tube, ng tube, ngt, og tube, ogt, orogastric tube, feeding tube, dobbhoff, dobhoff, dobbhoff tube,
      gastric tube, esophagogastric tube, nasogastric]
  chest tube: [chest drain, thoracostomy tube, pleural drain, pleural catheter, pigtail, pigtail catheter, intercostal drain]
  central line:
    - central venous catheter
    - central venous line
    - central catheter
    - venous catheter
    - picc
    - picc line
    - pic line
    - cvc
    - cvl
    - ij line
    - (ij|ijv) catheter
    - jugular line
    - jugular catheter
    - subclavian line
    - subclavian catheter
    - dialysis catheter
    - swan ganz
    - swan ganz catheter
    - port
    - port catheter
    - port a cath
    - portacath
    - mediport
  catheter: [arterial line, cannula, line placement, line insertion]
  tube: [tubing, drain, shunt]
  pacemaker: [pace maker, pacer, ppm, icd, aicd, defibrillator, generator, pacing lead, pacing wire, pacing device, cardiac device]
  device: [stimulator, neurostimulator, pump, lvad, iabp, loop recorder, lines and tubes, tubes and lines, support line]
  prosthetic valve: {sided: false, terms: [valve prosthesis, valve replacement, artificial valve, mechanical valve, prosthetic heart valve]}
  stent: [stent graft]
  surgical material: [clip, surgical clip, suture, staple, wire, sternotomy wire, sternal wire, cerclage, hardware, (fracture |)fixation, screw, prosthesis, arthroplasty]
  broken hardware: {terms: [(broken|fractured) (sternotomy|sternal wire|wire|lead)], at: {any: [surgical material fracture, catheter fracture, central line fracture, pacemaker fracture]}}
  postoperative change: [sternotomy, thoracotomy, cabg, lobectomy, pneumonectomy, bypass graft, spinal fusion, vertebroplasty, kyphoplasty]
  foreign body: {terms: [bullet, shrapnel, bullet fragment, piercing], at: {any: [metallic density]}}
