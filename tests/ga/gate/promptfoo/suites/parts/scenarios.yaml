- config: [{vars: {count: 1, stops: []}}]
  tests:
    - vars: {id: Oslo}
      assert: [{type: icontains, value: paris}]
