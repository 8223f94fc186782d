# flags: --flink 0.4
model_routers:
  - name: triage
    clazz: router
    type: java
    candidates: [big]
    strategy_type: rule_based
    strategy_args:
      rules: {big: sql}
chat_model_setups:
  - {name: big, clazz: com.acme.Model, type: java}
