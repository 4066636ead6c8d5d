# Thresholds, weights and sets, under a default test.
prompts: ["{{q}}"]
providers: [echo]
defaultTest:
  assert:
    - {type: not-icontains, value: rome}
assertionTemplates:
  france: {type: contains, value: France}
tests:
  - vars: {q: default only}
  - vars: {q: default off}
    options: {disableDefaultAsserts: true}
    assert: [&paris {type: contains, value: Paris}]
  - vars: {q: threshold}
    threshold: 0.6
    assert: [*paris, {$ref: "#/assertionTemplates/france"}]
  - vars: {q: weights}
    threshold: 0.75
    assert: [{<<: *paris, weight: 3}]
  - vars: {q: threshold zero}
    threshold: 0
    assert: [*paris]
  - vars: {q: weight zero}
    assert: [{<<: *paris, weight: 0}]
  - vars: {q: no weight at all}
    options: {disableDefaultAsserts: true}
    threshold: 0.1
    assert: [{<<: *paris, weight: 0}]
  - vars: {q: set}
    assert:
      - {type: assert-set, assert: [*paris, {type: contains, value: France}]}
  - vars: {q: set with a threshold}
    assert:
      - {type: assert-set, threshold: 0.5, assert: [*paris, {type: regex, value: '\d'}]}
  - vars: {q: set of weight zero}
    assert:
      - {type: assert-set, weight: 0, assert: [*paris]}
  - vars: {q: a set gives its score}
    threshold: 0.8
    assert:
      - {type: assert-set, threshold: 0.1, weight: 2, assert: [*paris, {type: contains, value: France}]}
