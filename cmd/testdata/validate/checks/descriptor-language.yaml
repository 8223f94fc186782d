# flags: --flink 0.4
target_clazz: org.apache.flink.agents.api.chat.model.routing.ModelRouter
arguments:
  candidates: [small, big]
  default_model: small
  strategy_type: rule_based
  strategy_args:
    rules: {big: sql}
