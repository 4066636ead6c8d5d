site_name: My course
# site_url: https://NAME.github.io/REPOSITORY/

theme:
  name: material
  font: false
  features: [navigation.instant, navigation.footer, navigation.prune, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Switch to light}

plugins:
  - search
  - macros
  - gaai:
      timeout: 120
      # To study a repository, pin it here and run `gaai pin`:
      # upstream:
      #   repository: https://github.com/OWNER/NAME
      #   commit: main

# Lessons that aren't listed here are added at the end.
nav:
  - index.md
