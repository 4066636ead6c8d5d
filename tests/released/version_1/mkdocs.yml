site_name: Version 1
theme: {name: material, font: false}
plugins:
  - gaai:
      upstream: {repository: "https://example.invalid/words", commit: "7d715adc2d967add3b141724f967abd8ca5be0f8"}
