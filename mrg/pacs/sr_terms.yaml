# The concepts that decide how a DICOM SR is read: code values (PS3.16, SNOMED CT, LOINC, RadLex), whose meanings may
# be written in any language, and meanings in lower case, for systems that use private codes.

# Sections, by the headings and elements of CID 7001 and 7002.
findings: 59776-5, 18782-3, 121070, 121071, 55109-3, 121113, 116224001
impression: 19005-8, 55110-1, 18783-1, 55112-7, 121072, 121073, 121074, 121075, 121076, 121077, 121111
addendum: 55107-7, 121078, addendum, addenda, amendment, correction, nachtrag, 补充报告
indication: 11329-0, 18785-6, 55115-0, 55752-0, 55108-5, 121060, 121062, 121109, 121110
technique: 55111-9, 73569-6, 29549-3, 121064, 121065
comparison: 55114-3, 18834-2, 121066, 121068, 121069, previous finding, previous findings, prior findings, prior report

# Items that say nothing about the patient.
omitted: >-
  121045, 121046, 121047, 121048, 121049, 121050, 121051, 121058, 112039, 112040, 111056, 111001, 111003, 111028,
  55113-5, 121180, 73568-8, billing, billing code, cpt, cpt code, icd code, disclaimer, technologist, 121401,
  report status, report id, dictated by, signed by, verified by, transcribed by, transcriptionist, author, institution

# Names that label a statement without being part of it. A name may join several of these words.
generic: >-
  121106, 125007, 126010, C0034375, 404684003, 64572001, 282291009, 29308-4, 111059, text, report, free, full,
  comment, comments, note, notes, item, section, paragraph, line, body, content, observation, group, value, term,
  narrative, finding, clinical, imaging, coded, abnormality, disease, problem, unbekannt, befund, beurteilung
# Names of sections without which their content would mean something else.
complications: 55109-3, 121113, 116224001
recommendations: 18783-1, 121074, 121075, recommendation, recommendations

# Names of a modifier that says whether its finding is there. A name may join these words with those of the next list.
certainty: >-
  246103008, 408729009, 111011, 111012, 111013, 121052, certainty, finding context, presence, present, existence,
  occurrence, likelihood, probability, confidence, assertion, polarity, status, qualifier, modifier, sicherheit,
  diagnosesicherheit, gewissheit, certitude, certeza, 确定性
about certainty: of, the, finding, observation, diagnosis, diagnostic, clinical, degree, level, descriptor, verification
# Names of what a finding may lack, and still be there.
features: >-
  calcification, calcifications, cavitation, spiculation, enhancement, necrosis, loculation, septation, tension,
  displacement, angulation, change, growth, mass effect, mediastinal shift, air bronchogram, vascularity, fat
# Names of a modifier whose value Yes means that its finding is not there.
negation: negation, negated, negation indicator, absence, absent
# Names of a container of findings that are not there.
negatives: pertinent negatives, negative findings, absent findings, absent, not present, not seen, excluded, ruled out
laterality: 272741003, G-C171, laterality, side
site: 363698007, G-C0E3, finding site, site, location

# Values.
absent: >-
  2667000, 272519000, R-4089B, 121054, 410516002, 410594000, 373067005, R-00339, 260413007, R-40775,
  260415000, RID28473, absent, known absent, definitely absent, definitely not present, not present, not seen,
  not detected, not identified, not visible, no evidence, no evidence of, no, none, ruled out, excluded, refuted,
  definitely not, not evident, not found, not demonstrated, not observed, nicht vorhanden, ausgeschlossen, 无, 未见
# These negate a finding that they modify. As the value of an organ, they say that it is normal.
negative: 260385009, R-40759, negative, negated, false, 阴性
unlikely: 410593006, probably not present, probably absent, probably not, unlikely, improbable, doubtful
possible: >-
  371930009, 410590009, 415684004, G-A47B, 42425007, G-A466, 373068000, R-0038A, 121059, 64957009, 82334004, possible,
  possibly, known possible, possibly present, suspected, suspicious, questionable, equivocal, uncertain, undetermined,
  presence undetermined, indeterminate, not excluded, not ruled out, cannot be excluded, verdacht, 可疑
probable: 2931005, 410592001, probable, probably, probably present, likely
present: >-
  52101004, G-A203, 121053, 410515003, 410591008, 410605003, 373066001, R-0038D, 10828004, G-A200, RID28472, present,
  known present, definitely present, confirmed present, confirmed, definite, certain, yes, true, positive

# Documents' titles. Those of reports are of CID 7000.
reports: >-
  18748-4, 11528-7, 43468-8, 25045-6, 24627-2, 41806-1, 24725-4, 25056-3, 24590-2, 18756-7, 25061-3, 111400, 24606-6,
  49118-3, 44136-0, 49512-7, 47048-4, 68604-8, diagnostic imaging report, radiology report, imaging report, report,
  final report
not reports: >-
  121120, 113701, 113500, 128401, 111036, 112000, 112220, 130226, 130227, 111511, 111517, 125203, 121181
# Devices write these, but a person may add findings to one, and sign it as the report.
measurement reports: 126000, 126001, 126002, 126003, 125000, 125100, 125200
# Words in a title or a series description that are not a report's.
other documents: >-
  log, worksheet, technologist, technician, tech, radiographer, sonographer, nursing, consent, questionnaire,
  checklist, requisition
# These count only in the title of a document without findings or impression, unlike "Low dose CT report".
doubtful titles: dose, protocol, request, order, measurement, measurements, cad, quality, qc, administration

# A text that ends in one of these words, or in one of them and some adjectives, goes on in the next item.
open words: a, an, any, no, not, nor, or, and, of, in, on, at, to, for, with, without, shows, show, measuring, measures
# These leave a text open only as its last word: "on the left" is complete.
open last words: the, is, are, was, were, be
adjectives: >-
  acute, active, significant, focal, definite, obvious, gross, new, residual, recurrent, visible, appreciable,
  suspicious, displaced, large, small, moderate, mild, severe, left, right, bilateral, pleural, pulmonary,
  pericardial, possible, probable
