# flags: --flink 0.4
language: java
target_clazz: router
arguments:
  candidates: [small, big]
  default_model: small
  strategy_type: rule_based
  strategy_args:
    rules: {big: sql}
