# The words that hold an English report together, as `KIND: [TERM]` or `KIND: {VALUE: [TERM]}`.
# "(a|b|)" is a, b or nothing. The longest term wins. "is" stands for are, was and were too, and a noun for its plural.

# What stands between two phrases.
joint:
  comma: [",", "(", ")", "[", "]"]
  dash: ["-", "–", "—"]
  colon: [":", "=", "...", "....", ".....", "......"]
  and: [and, "&", as well as, plus, "+"]
  or: [or, nor, /, and/or, and or, andor]
  versus: [versus, vs, vs.]
  with: [causing, cause, (resulting|result) in, producing, with (surrounding|(an |)overlying), with, w/, (along|together|associated|in association|combined) with, accompanied by, containing]
  which: [which, that, whose, (some|all|one|most|each|both) of (which|them)]
  means:
    - (consistent|compatible|in keeping|in line) (with|w/)
    - c/w
    - (to |)(represent|representing|reflect|reflecting|indicate|indicating|explain)
    - (indicative|representative|typical|characteristic|diagnostic|in favor|in favour|in terms|because) of
    - (due|secondary|related|attributable|attributed|corresponding|corresponds|relate) to
    - (likely|probably|probable|favor|favoring|favored|favouring|presumed|presumably)
    - (evaluated|interpreted|regarded|considered|read) (as|in favor of|in favour of)
    - (such as|including|namely|specifically|e.g.|i.e.|in the form of|caused by)
  but:
    - (but|however|although|though|whereas|while|yet|there|where|when|so|because|despite|in spite of|given|now with)
    - (is |)favo(|u)red over
    - (after|following|status post|s/p|post|for which|in which|in the setting of|on a background of)
  except: [except, except for, (aside|apart) from, other than, besides, save for, with the exception of]
end: [., ;, "!", "|", 。]
question: ["?"]

# A denial. One with the value `after` follows its finding, and one with `resolved` stands on either side of it.
no:
  "":
    - (no|neither|without|w/o|never|nil|none|rather than|n)
    - (free|clear|devoid|absence|lack) of
    - (negative|neg|neg.|-ve) for
    - (fail|failed) to (show|demonstrate|reveal)
    - unlikely to (be|represent|reflect)
    - (absent|negative|neg|-ve)
    - (nothing|no evidence|no finding) to (suggest|indicate)
    - "(-)"
    - "[ ]"
  after: [unlikely, not likely, is (absent|negative|lacking)]
  resolved:
    - (resolved|cleared|disappeared|gone|resected|removed|discontinued|explanted|taken out|extubated|evacuated)
    - (resolution|clearing|clearance|disappearance|removal|discontinuation|resection)( of|)
    - (healed|subsided|absorbed|resorbed|reexpanded|re expanded) completely
    - (completely|fully) (subsided|absorbed|resorbed|regressed)
    - no longer in (place|situ|position)
    - (has|have) been (withdrawn|pulled)
# "Not" is read with the word that it governs.
not:
  "": [not, cannot, "can't", can t, cant, "(isn|aren|wasn|weren|don|doesn|didn|hasn|haven|couldn|wouldn)('|’| |)t", "can’t"]
  longer: [no longer]
excluded: [excluded, ruled out, discounted, dismissed]
changed: [change, changed, interval change]

# A doubt. One with the value `modal` doubts the finding before it only in "may be present".
maybe:
  "":
    - (possible|possibly|perhaps|maybe|poss|poss.|query|questionable|questionably|questioned|equivocal|doubtful)
    - (possibility|question|suspicion|suggestion|concern|consideration)( of| for|)
    - (is |)favo(|u)red over
    - (suspicious|concerning|worrisome) (for|of)
    - (suspect|suspected|susp|susp.|less likely|either|conceivable|c/f)
    - (to |)(suggest|suggesting|suggested|suggestive of)
    - differential( diagnosis| diagnoses| consideration|)( include| including|)
    - (difficult|hard|impossible|unable) to (exclude|rule out)
    - (unclear|uncertain|not sure|not certain|not clear) (if|whether)
    - (correlate|correlation)( clinically|) for
  borderline:
    - borderline
    - (upper limit( of|) |top |)normal (or|to) (mildly|slightly|minimally|borderline) enlarged
  modal: [may, might, could, can]
  after:
    - (should|must|need to|has to|remain to|is to) be (excluded|ruled out|considered)
    - (may|might|could|can)( also|) (coexist|co exist|be considered|look similar|have this appearance|have a similar appearance)
    - (in|on|within) the differential( diagnosis|)
    - if present
    - is (uncertain|indeterminate)
    - not (impossible|unlikely|certain)

# What follows is a question, a history or advice, and no observation.
ignore:
  if: [if, should there be, in case of, in the event of, unless]
  history:
    - (history|hx|h/o)( of|)
    - (clinical |)(indication|history|information|question|details)
    - reason for (exam|examination|study)
  exclude: [(to |)(exclude|rule out), r/o]
  "":
    - (evaluate|evaluation|eval|assess|assessment|check|look|monitor|screen|screening|sensitive|insensitive|sensitivity|risk|workup) for
    - for( the|) (evaluation|assessment|exclusion) of
    - (detect|detecting|detection of|risk of)
    - (recommend|recommended|recommendation|advise|advised|consider|please|warranted|suggest follow up|suggest ct)
    - (could|may|might|can) (obscure|mask|hide|miss)
    - (limit|limiting|limited) (evaluation|assessment)
  after: [not (assessed|evaluated|applicable), n/a, (may|might|can|could) (not be (seen|visible|demonstrated|evident|apparent|detected)|be (missed|occult))]

# What is said of an organ. `normal` denies its findings; `fine` denies none.
normal:
  - (normal|unremarkable|clear|intact|natural|wnl|sharp|negative for acute abnormality)
  - within( the|) (normal|expected|physiologic) (limit|range)
  - (upper|top|high|borderline)( limit|)( of| for|) normal
  - (normal|unremarkable) and (stable|unchanged)
  - (stable|unchanged) and (normal|unremarkable)
  - (at|in|within) the upper limit
  - (non (enlarged|dilated)|nonenlarged|nondilated)
fine:
  - (well|normally|adequately|fully|symmetrically) (expanded|inflated|aerated|distended|maintained|preserved|positioned)
  - (expanded|inflated|aerated|symmetric|symmetrical|preserved|maintained|homogeneous|smooth|regular|satisfactory|appropriate)
  - (midline|centered|centred|central position|in the (middle|center|midline)|patent|patency|open)
  - (good|adequate|anatomic|unobstructed|uniform|physiologic|physiological|as expected)
# What a normal statement denies: "no acute bony abnormality".
anything: [abnormality, disease, process, pathology, finding, pathological finding, pathological change, abnormal finding]
other: [other, otherwise, additional, further, else, elsewhere, remaining, remainder, rest of]

size:
  small: [small, tiny, trace, minimal, minimally, mild, mildly, slight, slightly, little, minute, minor, millimetric,
    subcentimeter, sub centimeter, subcentimetre, punctate]
  moderate: [moderate, moderately, medium sized, (small|mild|mildly) to (moderate|moderately), (small|mild) moderate]
  large: [large, big, massive, huge, severe, severely, marked, markedly, extensive, gross, sizable, sizeable, advanced,
    (moderate|moderately) to (large|severe|severely|markedly), moderately (large|severe), bulky, giant]
change:
  new: [new, newly, (interval |)development of, interval (appearance|placement|insertion) of, developed, has appeared]
  larger:
    - (enlarging|growing|grown|growth|increasing|bigger|interval (enlargement|growth|increase)|has enlarged)
    - (larger|bigger|greater) than (before|previously|prior|previous|on|in|the prior|the previous)
  smaller: [decreasing, shrinking, shrunk, interval (decrease|reduction), (smaller|less) than (before|previously|prior|previous|on|in|the prior|the previous)]
  worse: [worse, worsened, worsening, progressed, progression, progressing, progressive, deteriorated, deterioration]
  better:
    - (improved|improving|improvement|resolving|regressed|regressing|regression|receded|subsided|partially absorbed)
    - (partial|partially|incomplete|incompletely|near|nearly|almost|mostly|largely)( complete| completely|) (resolved|resolution|cleared|clearing)
  unchanged: [unchanged, stable, stability, similar to (prior|previous|the prior|the previous|before|comparison), is similar, as before, similar appearing]
# A change, unless it compares with what is normal, as "increased opacity" does, or with another lesion.
trend:
  increased: [increased, increase, larger, enhanced, more (pronounced|conspicuous|extensive|confluent|marked|severe)]
  decreased:
    - (decreased|decrease|smaller|reduced|reduction|diminished|lessened)
    - less (prominent|pronounced|conspicuous|extensive|confluent|marked|severe|apparent|evident|dense)
# Unchanged, unless a change is given.
persisting: [again, still, persistent, persist, persisting, continued, redemonstrated, re demonstrated, redemonstration of]
prior:
  - (prior|previous|earlier|last|comparison|preceding|recent|old) (study|exam|examination|film|radiograph|ct|scan|imaging|x ray|chest)
  - (previously|formerly|before|since|interval|interim|compared (to|with)|comparison|in comparison (to|with)|from (prior|previous)|on (prior|previous))

side:
  left: [l]
  right: [r]
  bilateral:
    - (left|right) (greater|more|worse|larger|bigger|smaller|less|>)( than|) (left|right)
    - (greater|more|worse|larger|greatest|most|worst)( prominent| pronounced| marked| severe| so|) on the (left|right)

at:
  "":
    - (at|on|involving|involve|throughout|into|along|across|through|affecting|arising from|originating from)
    - (more|most|less) (prominent|pronounced|conspicuous|extensive|confluent|marked|severe|evident|apparent) (in|at)
  in: [in, within, inside, surround, surrounding, around]
  of: [of]
# The place that follows is a landmark, and not where the finding is.
near:
  - (adjacent|next|close|lateral|medial|anterior|posterior|superior|inferior) to
  - (near|behind|beneath|below|above|under|beside|abutting|abuts|overlying|overlie|over|between|obscuring|obscure|from|in front of)
# The finding is where the one before it is.
beside: [causing, cause, (resulting|result) in, producing, with (surrounding|(an |)overlying), adjacent, associated, underlying, accompanying, neighboring, compressive, passive, ipsilateral]
# The rest of the phrase is about a device's end, or about where the finding is not.
tip: [sparing, spare, tip, (distal|proximal) end, side (port|hole), sideport, terminate, terminating, ends, ending, course, coursing]

article:
  a: [a, an, some]
  the: [the, its, their, known, "patient's", patient s]
  this: [this, these, those]
pronoun: [it, they, largest, biggest, each, (the|whose) appearance]
verb:
  shows: [has, have, had, show, showed, showing, demonstrate, demonstrating, reveal, revealed, depict, confirm, hold, contain]
  "": [is, be, been, being, (has|have|had) been, do, does, did, appear, appeared, seem, look, shown to be, lie, measure, measuring, measured, see, would, will, should, become, became, remain, felt]
  present: [persist, remain]
seen:
  "": [seen, identified, noted, visualized, visible, evident, demonstrated, detected, observed, found, appreciated, apparent,
    shown, appreciable, detectable, discernible, identifiable, confirmed, distinguished, encountered, monitored, developing,
    (can|could) be (seen|observed|noted|identified|appreciated)]
  present: [present, in place, in situ, yes, y, positive, "(+)"]

heading: [findings, impression, conclusion, opinion, summary, report]
technique:
  - (exam|examination|study|film|radiograph|image|imaging|x ray|xray|ct|mri|ultrasound|scan|technique|contrast|series|protocol)
  - (portable|supine|upright|erect|rotated|rotation|positioning|artifact|artefact|habitus|inspiration|limited|obtained|performed)
  - (follow up|followup|correlation|correlate|discussed|communicated|telephone|available|evaluation|evaluated|examined|patient|section)
  - (without|with|no)( iv| intravenous|) contrast
  - (chest|thoracic|thorax) (x ray|xray|radiograph|radiography|film|ct|exam|examination|image|imaging)
  - ((cardiac |)monitor|ecg|ekg) lead
  - bowel gas
  - (ct chest|cxr|hrct|cta|ctpa|mr|sonography|tomography|computed tomography|after enhancement|arterial phase|venous phase)
  - (lung|lung parenchyma|parenchyma|parenchymal|mediastinal|bone|soft tissue) window
view: [view, projection, (lateral|frontal|pa|ap) (view|projection|film|radiograph|image), pa, ap, frontal]

# These say nothing, and a line that ends with one goes on.
lead:
  - (evidence|sign|indication|area|focus|foci|region|amount|degree|presence|appearance|recurrence|feature|finding|component|element) of
  - (evidence for|the appearance of|changes of|combination of|piece of|sequela of|sequelae of)
  - (evidence|any|definite|significant|obvious|overt|convincing|radiographic|residual|recurrent|to|for|by|than|as)
# After an organ, these name the organ itself.
noun: [size, contour, silhouette, outline, configuration, caliber, calibre, calibration, diameter, dimension, structure, width,
  echotexture, echogenicity]
ratio: [cardio(| )thoracic (ratio|index), ctr, cto]
# Unknown words that hold a known one.
word:
  other: [(respiratory|renal|kidney|liver|hepatic|organ|treatment) failure, air cell]
# These say nothing. Nor does an unknown word that ends in -ly.
filler:
  - (also|now|today|currently|too|here|very|quite|somewhat|just|only|overall|more|most|less|much|about|up to|approx|approx.|at all|at least|well)
  - (sized|appearance|appearing|shape|shaped|position|pattern|type|thickness|depth|length|axis|short axis|long axis|in size)
  - (nonspecific|non specific|subtle|faint|early|incidental|dominant|predominant|predominance|especially|main|major|local)
  - (parenchyma|parenchymal|tissue|lobe|lumen|leaves|dependent|thickest|deepest|widest|maximum|maximal|reach|reaching|reached)
  - (current|projecting|projected|project|extending|extend|described|mentioned|made|note|dated|arrow|arrowhead|white arrow)
  - as far as( can be| could be|) (seen|observed|evaluated|assessed|visualized)
  - in favo(|u)r of the heart
  - (area|region|zone|field|segment|aspect|portion|part|level|side|sided|space|location|located|distribution|amount|degree)
  - (anterior|posterior|lateral|medial|superior|inferior|proximal|distal|dorsal|anterolateral|posterolateral)
  - (postero|antero|latero|medio)basal
  - (one|two|three|four|five|all|both of|we|i|xxxx|xxx|x|dr.|pl.|st|nd|rd|th|t|c|s|imaged|included)
  - (larger|greater|smaller|less|more) than
  - (not|poorly) (well|fully|completely|entirely|as well) (seen|visualized|imaged|included|evaluated|assessed)
  - (compared (to|with)|than|than on|relative to) the (left|right)
  - (not only|if any|no doubt)
  - (ensure|document|confirm|until|to|for)( complete|) (resolution|clearing|stability)
  - (consistent|compatible|in keeping) with( the| a|)( known|) history of
  - (better|best) (seen|visualized|demonstrated|appreciated|evaluated)
