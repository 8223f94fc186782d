candidates: [small, big, huge]
default_model: small
strategy_type: rule_based
strategy_args:
  rules:
    huge: 'a{2147483647}'
    big: 'a{2147483646}'
