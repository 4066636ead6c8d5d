site_name: Released
theme: {name: material, font: false}
extra: {who: "*reader*"}
markdown_extensions: [attr_list]
nav: [index.md, {Lessons: [lessons/api.md]}]
plugins:
  - search
  - macros
  - mermaid2
  - gaai:
      timeout: 60
      max_output: 100000
      secrets: [WEATHER_API_KEY]
      masks: [{pattern: '\d+ ms', replace: N ms}]
      values: {sides: 6}
      upstream:
        repository: ../studied
        commit: 2944c661278655932a5b2ff7bfa4441ac06d7677
        checkout: .checkout
        remote_variable: STUDIED_REMOTE
