- {role: system, content: Be brief.}
- role: user
  content: Where is {{id}}?
