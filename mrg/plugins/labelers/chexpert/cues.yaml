# What a sentence says of the findings that it names. Entries are written as in findings.yaml.
# A cue reaches no further than its clause. Where two kinds of cue match at one place, the one listed first is taken.

# Replaced first, in this order, while the sentence still has its punctuation.
shorthand:
  \bcan(['’`]| ['’]? ?)?t\b: cannot
  \b(is|are|was|were|do|does|did|has|have|could|would|should|wo) ?n(['’`]| ['’]? ?)?t\b: \1 not
  (['’])s\b: ' is'
  \bw/o\b: without
  \bw/(?!\w/): 'with '
  \bs/p\b: status post
  \br/o\b: rule out
  \b(h/o|hx( of)?)\b: history of
  \bc/w\b: consistent with
  \bc/f\b: concerning for
  \be/o\b: evidence of
  \bb/l\b: bilateral
  '&': ' and '
  '^(\(-\)|\[ \]|-ve\b( for)?)': 'no '
  '\(-\)|\[ \]|(?<!\w)-ve\b': ' negative '
  \?(?=\w): ' possible '
  \?$: ' is questioned'

clause breaks:
  - \b(but|however|although|though|whereas|while|except|aside from|apart from|other than|otherwise|yet(?= (a|an|the|there)\b)|besides|save for)\b
  # "No pneumothorax after chest tube placement" denies no tube.
  - (?<!the )\b(after|following|status post|post(?=( \w+){0,4} (placement|insertion|removal|exchange|procedure|biopsy|\w+centesis|line|tube|catheter|pacemaker)\b)|since(?! (been|resolved|cleared))|despite|in spite of|given|because)\b
  - \b(for which|in which|where)\b
  - (,|\band) (?=there\b)|(?<!:)(?<!if)(?<!that)(?<!should) (?=there (is|are)\b)
  - (?<!consistent )(?<!compatible )(?<!keeping )(?<!seen )(?<!associated )(?<!certainty )\bwith(?! (certainty|confidence))\b
  - (?:(?<=\bseen)|(?<=\bpresent)|(?<=\bnoted)|(?<=\bidentified)),? and\b
  # A new statement, unlike the next item of a list, has a verb or a grade of its own, and no "or" to come.
  - (,|\band) (?=the [^,]*\b(is|are|has|have|remains?|appears?)\b)
  - (?<!normal )(?<!stable )(,|\band) (?!\w+ on the (left|right)$)(?=(an?|mild|minimal|small|tiny|trace|moderate|severe|marked|extensive|stable|persist\w+|unchanged|residual|old|healed|low|normal|new|now(?! (resolved|cleared|gone|removed))|just|only|increas\w+|worse\w*|improv\w+|decreas\w+|(probabl[ey]|likely|possibl[ey])(?= )|(large )?(left|right|bilateral|bibasilar|[lr][ulm]l))\b(?!.*\bn?or\b))
  - (,|\band) (?=((?!\b(and|n?or)\b)[^,])*\b(persists?|remains?|in place|in situ|(is|are) (unchanged|stable|again|still|new|larger|smaller|worse))\b)(?!.*\b(n?or|normal|unremarkable|enlarged|prominent|widened)\b)
  - (?<!:), (?=((?!\b(and|n?or)\b)[^,])*\b(is|are) present\b)(?!.*\bn?or\b)
  - (,|\band) (?=(no|without)\b)
  - (,|\band) (?=(interval |subsequent )?(development|appearance|placement|insertion) of\b)

cues:
  # These look like negations, but the finding is still there.
  persists:
    - (no|without) ~ (changes?|increase|decrease|improvement|worsening|progression|resolution|clearing|reduction)( in| of)?
    - or ~ (change|improvement) in
    - (not|never) ~ (changed?|increased|decreased|improved|worsened|progressed|resolved|cleared|removed|grown|moved|healed)
    - (partial(ly)?|incomplete(ly)?|near(ly)?|almost|mostly|largely)( complete(ly)?)? (resol\w+|clear(ed|ing))
    - (ensure|document|confirm|until|to|for)( complete)? (resolution|clearing)
    - not ~ (seen|present|visible|visualized|evident|identified|appreciated) (on|in)( the)? (prior|previous|earlier)
    - not ~ (seen|present|visible|visualized|evident|identified|appreciated) (previously|before)
    - not ~ (seen|visible|visualized|evident|identified|appreciated) on( the)? (lateral|frontal|pa|ap)
    - not (previously|only|new|calcified|displaced|(as )?(well|fully|completely|entirely) (seen|visualized|imaged|included|evaluated|assessed))
    - if any
    - (consistent|compatible|keeping) with ~ history of
    - without( \w+)? contrast

  # Doubt that outranks a negation.
  not excluded after:
    - (can ?not|not) ~ (excluded|ruled out|discounted|dismissed)
    - (can ?not|not|difficult|unable|impossible|hard) ~ (exclude|rule out)(?=( \w+ly)? *($|,|(on|in|at|by|from|with|without|due|here|based|owing|as|and)\b))
    - (should|must|needs? to|has to|remains? to|is to) be (excluded|ruled out)
    - (is|are) not (impossible|unlikely|certain)
  not excluded before:
    - (can ?not|not|difficult to|unable to|impossible to|hard to) ~ (exclude|rule out)
    - not (sure|certain|clear) (if|whether)
    - (unclear|uncertain) (if|whether)

  # The finding is a question or a history, and the sentence says nothing of this image.
  not observed before:
    - if(?! present)|should there be
    - (eval(uat(e|ion))?|assess(ment)?|check|look|monitor|sensitiv(e|ity)|screen(ing)?|detect(ing|ion)) (for|of)
    - (to|rule) (exclude|out|detect)
    - history of
    - (indications?|history|reason for \w+|clinical (information|question|details))(?=:)
    - (could|may|might|can) (obscure|mask|hide)

  # These apply to devices alone: "removal of the drain leaves a pneumothorax".
  removed after:
    - (has|have|is|are|was|were)( now| since| been| also| \w+ly)* (removed|discontinued|explanted|taken out|(withdrawn|pulled|out)(?= *($|,)))
    - (removed|discontinued)(?= *($|,|and\b))
    - removal(?! of)
    - no longer in (place|situ|position)
  removed before:
    - (removal|discontinuation|explantation) of
    - removed

  negated after:
    - (not|no longer) ~ (seen|present|visible|visualized|evident|identified|appreciated|demonstrated|apparent|detected|noted|observed|suspected|found|shown|confirmed|appreciable|detectable|discernible|identifiable|likely)
    - (has|have|is|are|was|were)( now| since| been| also| \w+(?<!near)(?<!most)(?<!large)(?<!partial)ly)* (resolved|cleared|disappeared|gone|resected)
    - (resolved|cleared|gone|none|nil|no|absent|neg(ative)?|unlikely|excluded|ruled out)(?= *($|,))
    - (is|are|was|were|been) (absent|excluded|ruled out|unlikely)
  negated before:
    - no|not|nor|neither|without|never
    - neg(ative)? for
    - (free|clear|absence|lack|resolution|clearing|disappearance) of
    - resolved|absent|nil
    - fail(s|ed)? to (show|demonstrate|reveal)
    - unlikely to (be|represent|reflect)
    - rather than

  uncertain around:
    - versus|vs
  uncertain after:
    - (is|are|remains?|seems?|appears?|be) (\w+ ){0,2}(possible|suspected|suggested|questioned|questionable|doubtful|equivocal|indeterminate|uncertain|conceivable|less likely|(an?|another|the main) (\w+ )?(possibility|consideration|concern)|possibilities|considerations|of concern|considered(?! (most |more )?(likely|unlikely))|(in|on|within) the differential)(?=( \w+ly)? *($|,|(on|in|at|as|and|or|if|too|here|but|within|from|by|based|due)\b))
    - (possibl[ey]|perhaps|suspected|questioned|questionable|doubtful|equivocal|less likely|if present)(?= *($|,))
    - (may|might|could|should|can|must)( \w+)? (be( \w+)? (present|considered|developing|superimposed|obscured|hidden|there)|co ?exist|exist|look (similar|the same))
    - (may|might|could|can) ~ (this|similar) appearance
  uncertain before:
    - may|maybe|might|could|perhaps
    - possibl[ey]|possibility|poss|query|less likely|doubtful
    - question(abl[ey]|ed)?
    - susp|suspect(ed)?|suspicio(n|us)
    - (concern(ing)?|worrisome) for
    - suggest(s|ing|ive|ion|ed)?
    - differential|considerations?
    - equivocal|borderline|presum(ed|ably)
    - correlat(e|ion) ~ for
    - either

# What a form says after "Finding:". Anything else, such as "yes" or "small", affirms it.
answers:
  still:
    - (no|not|without) ~ (changed?|increased?|improve\w+|worse\w*|larger|smaller|resolved)
    - (no|none) [\w ]*, (small|trace|tiny|moderate|large|mild|present|yes)
  maybe:
    - (can ?not|not|difficult to|hard to) ~ (excluded?|ruled? out)
    - (possibl[ey]|maybe|equivocal|indeterminate|uncertain|unclear|questionable|suspected|borderline)(?= *($|,|on\b|in\b|at\b|small\b|trace\b|left\b|right\b))
  unknown:
    - n/a|not (assessed|evaluated|applicable)|unknown
  'no':
    - (there (is|are) )?(no|none|not|nil|absent|neg(ative)?|resolved|removed)
    - (n|0|false)$

# A denial does not reach a finding that follows one of these: "no cavitation within the mass".
known:
  - (within|inside|around|near|behind|beneath|along|adjacent to|next to|related to|due to|secondary to|associated with|from|surrounding|at the site of) (the|this|these|that) ((?!(or|and|to|suggest\w*|lungs?|chest|thorax|prior|previous)\b)\w+ ){0,4}
  - (displacement|angulation|healing|kink(s|ing)?|migration|dislodge?ment|malposition|discontinuity|complications?|growth|enlargement|cavitation|loculation) (of|in|from|related to) ((?!(or|and)\b)\w+ ){0,5}

# If only this is "not seen", the device is there.
part of a device:
  - tips?|(distal|proximal|lower) (end|portion|part|aspect|extent)|side ?(port|hole)|course|termination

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
