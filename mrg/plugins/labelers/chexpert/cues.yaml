# What a sentence says of the findings that it names. Entries are written as in findings.yaml.
# A cue reaches no further than its clause. Where two kinds of cue match at one place, the one listed first is taken.

clause breaks:
  - \b(but|however|although|though|whereas|while|except|aside from|apart from|other than|otherwise)\b
  - (,|\band) (?=there\b)
  - (?<!consistent )(?<!compatible )(?<!keeping )(?<!seen )(?<!associated )\bwith\b
  - (?:(?<=\bseen)|(?<=\bpresent)|(?<=\bnoted)|(?<=\bidentified)),? and\b
  # A new statement, unlike the next item of a list, has a verb or a grade of its own, and no "or" to come.
  - (,|\band) (?=the [^,]*\b(is|are|has|have|remains?|appears?)\b)
  - (?<!normal )(?<!stable )(,|\band) (?=(an?|mild|minimal|small|moderate|severe|stable|persistent|unchanged|residual|old|healed|low|normal)\b(?!.*\bor\b))
  - (,|\band) (?=(no|without)\b)

cues:
  # These look like negations, but the finding is still there.
  persists:
    - (no|without) ~ (changes?|increase|decrease|improvement|worsening|progression)( in| of)?
    - (not|never) ~ (changed|increased|decreased|improved|worsened|progressed|resolved|cleared|removed)
    - (partial(ly)?|incomplete(ly)?|near(ly)?|almost|mostly|largely)( complete(ly)?)? (resol\w+|clear(ed|ing))
    - (ensure|document|confirm|until|to|for)( complete)? (resolution|clearing)
    - not ~ (seen|present|visible|visualized|evident|identified|appreciated) (on|in)( the)? (prior|previous|earlier)
    - not ~ (seen|present|visible|visualized|evident|identified|appreciated) (previously|before)
    - not ~ (seen|visible|visualized|evident|identified|appreciated) on( the)? (lateral|frontal|pa|ap)
    - not (previously|only|calcified|well (seen|visualized))
    - if any
    - (consistent|compatible|keeping) with ~ history of
    - without( \w+)? contrast

  # Doubt that outranks a negation.
  not excluded before:
    - (can ?not|can t|not|difficult to|unable to|impossible to|hard to) ~ (exclude|rule out)
  not excluded after:
    - (can ?not|can t|not) ~ (excluded|ruled out)
    - (difficult|impossible|hard) to (exclude|rule out)(?= *($|,))

  # The finding is a question or a history, and the sentence says nothing of this image.
  not observed before:
    - if|should there be
    - (evaluat(e|ion)|assess(ment)?|sensitiv(e|ity)|screen(ing)?|detect(ing|ion)) (for|of)
    - (to|rule) (exclude|out|detect)
    - history of
    - (could|may|might|can) (obscure|mask|hide)

  negated after:
    - (not|no longer) ~ (seen|present|visible|visualized|evident|identified|appreciated|demonstrated|apparent|detected|noted|observed|suspected)
    - (has|have|is|are|was|were)( now| since| been| also| \w+(?<!near)(?<!most)(?<!large)(?<!partial)ly)* (resolved|cleared|removed|discontinued)
    - (resolved|cleared|removed|none|no|absent|negative)(?= *($|,))
    - removal(?! of)
    - (is|are|was|were|been) (absent|excluded|ruled out|unlikely)
  negated before:
    - no|not|nor|neither|without|never
    - negative for
    - (free|clear|absence|lack|resolution|clearing|removal) of
    - resolved|removed|absent
    - rather than

  uncertain around:
    - versus|vs
  uncertain after:
    - (is|are|remains?) (\w+ )?(possible|suspected|questioned|questionable|a (possibility|consideration)|considered)
    - (may|might|could|should)( also)? be (present|considered)
    - (may|might|could) ~ (this|similar) appearance
  uncertain before:
    - may|maybe|might|could|perhaps
    - possibl[ey]|possibility
    - question(able|ed)?
    - suspect(ed)?|suspicio(n|us)
    - (concern(ing)?|worrisome) for
    - suggest(s|ing|ive|ion|ed)?
    - differential|considerations?
    - equivocal|borderline|presum(ed|ably)
    - correlat(e|ion) ~ for
    - either

# "Atelectasis or pneumonia": what may stand between two findings that are offered as alternatives.
alternatives: ',? ?(\w+ )?(or|and/or|/) ?(\w+ ){0,2}'

# What is said of the size of a structure. The nearest word decides; a structure with none is unmentioned.
size:
  borderline:
    - borderline(?! normal)
    - normal (to|or) ~ enlarged
  enlarged:
    - (enlarge(d|ment)|prominen(t|ce))(?! (of )?(the )?(\w+ )?(pulmonary|hil|aort|lymph|vasc|interstit|thyroid|fat))
    - large(r)?(?= *($|,|and\b|but\b|with\b|in\b|than\b|heart\b|cardiac\b))
    - wide(ned|ning)?
    - increased? (in size|in(?= (the )?(heart|cardiac)))
    - increased(?= (heart|cardiac|cardiothoracic))
    - globular
  # "Top normal" and "upper limits of normal" are normal.
  normal:
    - normal(ly)?
    - unremarkable
    - non ?enlarged
    - within limits
    - wnl
  # "Stable" does not say whether it was normal before.
  unchanged:
    - stable|unchanged|similar
    - no ~ change|not ~ changed
