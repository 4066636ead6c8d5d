vars: {language: English, tone: please}
assert:
  - {type: not-contains, value: "{{language}}"}
