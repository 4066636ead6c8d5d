# The part of Nunjucks that is audited, and the other forms of prompts and scenarios.
prompts:
  - "{% if polite %}Please {% elif loud %}NOW {% else %}just {% endif %}name {{ id }}{# a remark #}."
  - "{{ id }}:{% for stop in stops %} {{ loop.index }}={{ stop.city | upper }}{{ '' if loop.last else ';' }}{% else %} none{% endfor %}"
  - "{{ id }} {{ stops | length }} {{ stops.length }} [{{ stops[0].city }}] [{{ stops[7] }}] {{ stops | dump }}"
  - "{{ id }} {{ loud | default('quiet') }} {{ sizes | default('') | dump }} {{ polite is defined }} {{ polite }}"
  - "{{ id }} {{ count > 1 and not loud }} {{ count == 2 }} {{ loud or count }} {{ 'P' in id }}\n  {%- if stops %} listed {% endif -%}\n  end\n"
  - "{{ id }} {% if sizes %}{{ sizes | join(' + ') }} {{ sizes }}{% endif %}{% raw %} {{ kept }}{% endraw %}"
  - file://parts/prompts.csv
  - file://parts/prompts.jsonl
  - file://parts/chat.yaml
  - file://parts/chat.json
providers: [echo]
tests:
  - vars: {id: Paris, polite: true, count: 2, stops: [{city: Lyon, days: 2}, {city: Nice}], sizes: [1, 2.5]}
    assert: [{type: contains, value: "{% if polite %}{{ id }}{% else %}Rome{% endif %}"}]
  - vars: {id: Rome, loud: "yes", count: 0, stops: [], facts: file://parts/facts.yaml}
    assert: [{type: contains, value: "{{ stops | length }}"}]
scenarios:
  - file://parts/scenarios.yaml
