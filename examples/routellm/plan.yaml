# A job that sends everything to the strong model.
candidates: [weak, strong]
default_model: strong
strategy_type: rule_based
strategy_args:
  rules: {}
