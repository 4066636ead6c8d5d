# Variables in prompts and in values, and tests from other files.
prompts:
  - {label: plain, raw: "Capital of {{ country }}, in {{language}}?"}
  - file://parts/prompts.txt
  - {label: chat, raw: '[{"role": "user", "content": "{{ country }} in \"{{language}}\""}]'}
providers: [echo]
defaultTest: file://parts/default.yaml
tests:
  - vars: {country: [France, Gaul], city: Paris}
    assert: [{type: contains, value: "{{ city }}"}]
  - vars: {country: Italy, language: 010, place: {city: ROME}}
    assert: [{type: icontains-all, value: ["{{place.city | lower}}", "{{ absent }}"]}]
  - vars: {country: "{{land}}\n", land: Frankia, both: "Paris, France"}
    prompts: [plain]
    options: {prefix: "Say: ", suffix: " Thanks."}
    assert: [{type: contains-all, value: "{{both}}"}]
  - vars: {country: [Up, Down], city: file://parts/city.txt}
    options: {disableVarExpansion: true}
    assert: [{type: starts-with, value: file://parts/city.txt}, {type: contains, value: "{{city}}"}]
  - file://parts/tests.csv
  - file://parts/tests.jsonl
scenarios:
  - config:
      - vars: {language: Latin, city: Rome}
        assert: [{type: not-equals, value: "10"}]
    tests:
      - vars: {country: Latium}
        assert: [{type: contains, value: "{{city}}"}]
