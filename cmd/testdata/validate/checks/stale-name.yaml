candidates: [small, big]
default_model: small
strategy_type: rule_based
strategy_args:
  rules: {big: sql}

# routerctl.yaml
labels: {hard: large}
